"""WARC files: their records, a reader and a writer."""
