"""Crawl4AI's best-first crawl. Run by the Python that has it: ORIGIN BUDGET KEYWORDS SEED_PATH..."""

import asyncio
import sys

from aiohttp import web
from crawl4ai import AsyncWebCrawler, CacheMode, CrawlerRunConfig
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
from crawl4ai.deep_crawling import BestFirstCrawlingStrategy
from crawl4ai.deep_crawling.scorers import KeywordRelevanceScorer


class SeedsFirst(KeywordRelevanceScorer):
    """The strategy starts from one URL, so it is given a page of links to the seeds, which rank first."""

    def __init__(self, keywords: list[str], seeds: list[str]) -> None:
        super().__init__(keywords=keywords)
        self.seeds = set(seeds)

    def _calculate_score(self, url: str) -> float:
        return 2.0 if url in self.seeds else super()._calculate_score(url)


async def crawl(origin: str, budget: int, keywords: list[str], paths: list[str]) -> None:
    seeds = [origin + path for path in paths]

    async def seed_page(_: web.Request) -> web.Response:
        links = "".join(f'<p><a href="{seed}">A seed of this crawl</a></p>' for seed in seeds)
        return web.Response(text=f"<html><body><h1>Seeds</h1>{links}</body></html>", content_type="text/html")

    app = web.Application()
    app.router.add_get("/", seed_page)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    strategy = BestFirstCrawlingStrategy(
        max_depth=100,
        # The seed page has another port. No link in the wiki leaves loopback.
        include_external=True,
        url_scorer=SeedsFirst(keywords, seeds),
        max_pages=budget + len(seeds) + 2,
    )
    config = CrawlerRunConfig(
        deep_crawl_strategy=strategy, cache_mode=CacheMode.BYPASS, verbose=False, mean_delay=0, max_range=0
    )
    async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy()) as crawler:
        await crawler.arun(f"http://127.0.0.1:{runner.addresses[0][1]}/", config=config)
    await runner.cleanup()


if __name__ == "__main__":
    asyncio.run(crawl(sys.argv[1], int(sys.argv[2]), sys.argv[3].split(), sys.argv[4:]))
