"""Crawl4AI's best-first crawl of one site. Run by the Python that has it: HOME_URL BUDGET KEYWORD..."""

import asyncio
import sys

from crawl4ai import AsyncWebCrawler, CacheMode, CrawlerRunConfig
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
from crawl4ai.deep_crawling import BestFirstCrawlingStrategy
from crawl4ai.deep_crawling.scorers import KeywordRelevanceScorer


async def crawl(home: str, budget: int, keywords: list[str]) -> None:
    strategy = BestFirstCrawlingStrategy(
        max_depth=100, include_external=False, url_scorer=KeywordRelevanceScorer(keywords), max_pages=budget
    )
    config = CrawlerRunConfig(
        deep_crawl_strategy=strategy, cache_mode=CacheMode.BYPASS, verbose=False, mean_delay=0, max_range=0
    )
    async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy()) as crawler:
        await crawler.arun(home, config=config)


if __name__ == "__main__":
    asyncio.run(crawl(sys.argv[1], int(sys.argv[2]), sys.argv[3:]))
