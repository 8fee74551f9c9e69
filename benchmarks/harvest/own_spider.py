"""A plain CrawlSpider, with or without TopicMiddleware. It takes a budget, keywords or "", and the seeds."""

import sys

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class WholeSite(CrawlSpider):
    name = "whole-site"
    rules = (Rule(LinkExtractor(), follow=True),)


if __name__ == "__main__":
    budget, keywords, *seeds = sys.argv[1:]
    settings = {
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "COOKIES_ENABLED": False,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,  # As in a project that `scrapy startproject` makes.
        "CLOSESPIDER_PAGECOUNT": int(budget) + 2 * len(seeds),
    }
    if keywords:
        settings |= {
            "SPIDER_MIDDLEWARES": {"skimhound.scrapy.TopicMiddleware": 550},
            "SKIMHOUND_ABOUT": keywords,
        }
    process = AsyncCrawlerProcess(settings)
    process.crawl(WholeSite, start_urls=seeds, allowed_domains=["127.0.0.1"])
    process.start()
