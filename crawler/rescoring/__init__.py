"""`skimhound rescore`: another model or topic for a stored crawl, with no request."""
