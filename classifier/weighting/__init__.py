"""From a Page to its terms and their weights."""
