"""The crawl: its engine, its Scrapy spider, and the marks, audits and rescoring of what it stored."""
