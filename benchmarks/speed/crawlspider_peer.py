"""Scrapy's CrawlSpider, which follows every link within a site and keeps nothing. It takes the seed."""

import sys
from urllib.parse import urlsplit

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class WholeSite(CrawlSpider):
    name = "whole-site"
    rules = (Rule(LinkExtractor(), follow=True),) if "--seed-only" not in sys.argv else ()


if __name__ == "__main__":
    seed = sys.argv[1]
    settings = {"LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    process = AsyncCrawlerProcess(settings)
    process.crawl(WholeSite, start_urls=[seed], allowed_domains=[urlsplit(seed).hostname])
    process.start()
