"""What a crawl decides, step by step. None of it knows of Scrapy."""
