"""What a running crawl reads and writes. Each call belongs inside a transaction of its session."""
