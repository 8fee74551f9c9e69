"""The Scrapy spider and its link ranking."""
