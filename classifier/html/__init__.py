"""From the bytes of an HTML document to a Page."""
