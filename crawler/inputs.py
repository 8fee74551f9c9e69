"""Reads the seeds and the example pages that the options name."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from classifier.errors import InputError
from classifier.page import Page
from classifier.urls import user_url
from crawler.options import CrawlOptions
from crawler.web.fetcher import Fetcher
from storage.files.sources import read_sources


def read_seeds(options: CrawlOptions) -> tuple[str, ...]:
    seeds = [user_url(seed) for seed in options.seeds]
    for row in read_sources([options.seeds_file] if options.seeds_file is not None else []):
        try:
            if row.problem or row.is_saved_page or not row.url:
                raise InputError(row.problem or "There is no URL here to use as a seed.")
            seeds.append(user_url(row.url))
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None
    return tuple(dict.fromkeys(seeds))


def read_examples(sources: Sequence[str], delay: float) -> list[Page]:
    pages, urls = [], []
    for row in read_sources(sources):
        try:
            if row.needs_fetch:
                urls.append(row.url)
            else:
                pages.append(row.page())
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None
    if urls:
        # In a thread, as Scrapy may already be running an event loop in this one.
        with ThreadPoolExecutor(1) as pool:
            pages += pool.submit(asyncio.run, _fetch(urls, delay)).result()
    return pages


async def _fetch(urls: Sequence[str], delay: float) -> list[Page]:
    async with Fetcher(delay=delay) as fetcher:
        return [await fetcher.fetch_page(url) for url in urls]
