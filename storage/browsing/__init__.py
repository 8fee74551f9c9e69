"""Reading a crawl for someone who watches it. Only the indexer writes, so nothing else waits for a lock."""
