"""What decides how far a crawl goes: listings, copies and traps."""
