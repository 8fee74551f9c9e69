"""Classifies what a tab shows. The tab's own URL is never fetched, and nothing is stored."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from classifier.model import Model
from classifier.page import Page, Summary
from classifier.urls import normalize_url
from classifier.verdict import MAX_PROBES, Verdict
from crawler.web.addresses import AddressPolicy
from crawler.web.fetcher import Fetcher
from crawler.web.probing import probe, probe_candidates
from crawler.web.visits import Visits
from extension.server.bodies import Tab
from extension.server.parsing import LinksNeededError, ParserPool
from extension.server.stores import Stores
from storage.queries.lookup import stored_summaries

_T = TypeVar("_T")

_LONG_TEXT_CHARACTERS = 200_000
_PROBING_SECONDS = 15.0


class Answer(NamedTuple):
    verdict: Verdict
    could_probe: bool = False
    """The page is thin, and probes might add to what the store knows of its links."""


class TabClassifier:
    def __init__(self, model: Model, stores: Stores) -> None:
        self.model = model
        self.parser = ParserPool()
        self._stores = stores
        self._visits = Visits()
        # Large tabs have a queue of their own, so that they hold up only each other.
        self._small_tabs = ThreadPoolExecutor(4, "small-tabs")
        self._large_tabs = ThreadPoolExecutor(2, "large-tabs")

    async def close(self) -> None:
        await self.parser.close()
        for pool in (self._small_tabs, self._large_tabs):
            pool.shutdown(wait=False, cancel_futures=True)

    async def classify(self, tab: Tab, *, may_probe: bool) -> Answer:
        async def answer(*, needs_links: bool) -> Answer:
            page = await self.parser.parse(tab.url, tab.content, needs_links=needs_links)
            verdict, could_probe = await self.classify_page(as_shown_by(tab, page), may_probe=may_probe)
            return Answer(replace(verdict, url=page.url), could_probe)

        with suppress(LinksNeededError):
            return await answer(needs_links=False)
        return await answer(needs_links=True)

    async def classify_page(self, page: Page, *, may_probe: bool = False) -> Answer:
        model = self.model  # A lesson may replace it meanwhile.
        pool = self._large_tabs if len(page.text) > _LONG_TEXT_CHARACTERS else self._small_tabs

        async def work(job: Callable[[], _T]) -> _T:
            return await asyncio.get_running_loop().run_in_executor(pool, job)

        features = await work(lambda: model.features(page))
        verdict = await work(lambda: model.classify_page(page, features))
        if not verdict.wanted_links:
            return Answer(verdict)
        links = [link.url for link in verdict.wanted_links]
        summaries = await asyncio.to_thread(self._stored_summaries, links)
        could_probe = False
        if may_probe:
            summaries = await self._probe(page, verdict, summaries)
        else:
            could_probe = await work(lambda: _has_unknown_links(page, verdict, summaries))
        return Answer(await work(lambda: model.refine(page, summaries, features)), could_probe)

    def _stored_summaries(self, urls: list[str]) -> list[Summary]:
        stores = reversed(self._stores.all())
        found = {summary.url: summary for store in stores for summary in stored_summaries(store, urls)}
        return [found[url] for url in urls if url in found]

    async def _probe(self, page: Page, verdict: Verdict, known: list[Summary]) -> list[Summary]:
        # The user opened this host, which is as good as naming it. No other private host may be reached.
        policy = AddressPolicy([url] if (url := normalize_url(page.url)) else [])
        async with Fetcher(policy=policy, visits=self._visits) as fetcher:
            return await probe(page, verdict, fetcher, known, _PROBING_SECONDS)


def as_shown_by(tab: Tab, page: Page) -> Page:
    """A view's address gets an empty route, so that no lesson is taken to be on it for its address alone."""
    return replace(page, url=f"{page.url.partition('#')[0]}#/") if tab.is_view else page


def _has_unknown_links(page: Page, verdict: Verdict, known: list[Summary]) -> bool:
    known_urls = {summary.url for summary in known}
    return any(url not in known_urls for url in probe_candidates(page, verdict)[:MAX_PROBES])
