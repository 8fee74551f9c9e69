"""The Scrapy side of a crawl."""
