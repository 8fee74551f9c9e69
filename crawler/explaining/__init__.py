"""Says why a crawl did or did not fetch a URL, from what the store holds."""
