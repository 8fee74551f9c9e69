"""Crawl4AI's best-first crawl of one site. Run by the Python that has it: HOME_URL BUDGET KEYWORD..."""

import asyncio
import re
import sys

from crawl4ai import AsyncWebCrawler, CacheMode, CrawlerRunConfig
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
from crawl4ai.deep_crawling import BestFirstCrawlingStrategy
from crawl4ai.deep_crawling.scorers import KeywordRelevanceScorer
from crawl4ai.models import AsyncCrawlResponse


class WithoutXmlDeclaration(AsyncHTTPCrawlerStrategy):
    """Crawl4AI 0.9.5 finds no links in a page that declares its encoding as XML does, as DocBook's do."""

    async def crawl(self, url: str, **options: object) -> AsyncCrawlResponse:
        response = await super().crawl(url, **options)
        response.html = re.sub(r"\A<\?xml[^>]*>", "", response.html)
        return response


async def crawl(home: str, budget: int, keywords: list[str]) -> None:
    strategy = BestFirstCrawlingStrategy(
        max_depth=100, include_external=False, url_scorer=KeywordRelevanceScorer(keywords), max_pages=budget
    )
    config = CrawlerRunConfig(
        deep_crawl_strategy=strategy, cache_mode=CacheMode.BYPASS, verbose=False, mean_delay=0, max_range=0
    )
    async with AsyncWebCrawler(crawler_strategy=WithoutXmlDeclaration()) as crawler:
        await crawler.arun(home, config=config)


if __name__ == "__main__":
    asyncio.run(crawl(sys.argv[1], int(sys.argv[2]), sys.argv[3:]))
