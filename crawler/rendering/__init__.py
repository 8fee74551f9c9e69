"""A real browser for pages that are empty script shells. It has no network of its own."""
