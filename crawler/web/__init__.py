"""The rules for fetching from the web, and a small fetcher. No Scrapy."""
