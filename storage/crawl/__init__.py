"""What a running crawl reads and writes. `rows` and `changes` are plain values; the rest speaks SQL."""
