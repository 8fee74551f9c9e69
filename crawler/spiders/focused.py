"""The spider. It only carries requests and replies between Scrapy and a Crawl."""

import asyncio
import shlex
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings

from classifier.errors import SkimhoundError
from crawler.options import CrawlOptions
from crawler.run import Run
from crawler.spiders.download import reply_of_failure, reply_of_response
from crawler.spiders.safety import apply_safe_settings, read_pace
from crawler.steps.messages import Arrival, Reply, Task
from crawler.summary import refresh_news

Result = dict[str, Any]

progressed = object()
"""A Scrapy signal, sent when replies have been stored."""

# Replies that come close together are read and stored together, which costs less for each.
_SECONDS_TO_GATHER = 0.003
# Between batches requests must go out, or else all hosts fall into step and wait for each other.
_LARGEST_BATCH, _SECONDS_TO_SEND = 4, 0.001


class FocusedSpider(Spider):
    """Takes the options of `skimhound crawl` as arguments, and yields each page's row of `results`."""

    name = "focused"

    def __init__(self, run: Run, logs_failure: bool) -> None:
        super().__init__()
        self.run = run
        self._logs_failure = logs_failure
        self._news = asyncio.Event()
        self._is_closed = False
        self._arrivals: list[Arrival] = []
        self._is_storing = False
        self._all_arrived = asyncio.Event()

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        apply_safe_settings(settings)
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        run = arguments.get("_run") or Run(
            CrawlOptions.from_arguments(arguments), read_pace(crawler.settings)
        )
        # Whoever gives a run raises its failure. With no log, Python would print it as well.
        logs_failure = "_run" not in arguments or crawler.settings.getbool("LOG_INSTALL_ROOT_HANDLER")
        return super().from_crawler(crawler, run, logs_failure)

    async def start(self) -> AsyncIterator[Request | Result]:
        """Feeds the whole crawl: after each reply, and each pause, it asks the frontier for more."""
        crawl = self.run.crawl
        self.logger.info("Crawl name: %s", crawl.progress.name)
        crawl.tally.keeps_results = self.settings.getbool("SKIMHOUND_ITEMS", True)
        while not (crawl.is_over or self._is_closed or self.run.failure):
            self._news.clear()
            try:
                tasks = crawl.next_tasks()
            except Exception as error:
                self.run.failure = error
                break
            for task in tasks:
                yield self._request(task)
            for result in crawl.tally.take_results():
                yield result
            if not crawl.is_over:
                with suppress(TimeoutError):
                    async with asyncio.timeout(crawl.wake_at - time.time()):
                        await self._news.wait()
        if self.run.failure:
            raise CloseSpider("failed")

    async def parse(self, response: Response, **_: Any) -> list[Result]:
        return await self._receive(response.meta["task"], reply_of_response(response))

    def closed(self, reason: str) -> None:
        self._is_closed = True
        self._news.set()
        self.run.finish()
        if failure := self.run.failure:
            if self._logs_failure:
                trace = None if isinstance(failure, SkimhoundError) else failure
                self.logger.error("%s", failure, exc_info=trace)
        elif summary := self.run.summary:
            message = "Crawl %s stopped (%s): %d pages, %d on topic, in %s"
            self.logger.info(
                message, summary.name, summary.stop_reason, summary.pages, summary.on_topic, summary.db
            )
            for part, report in (("refresh", summary.refresh), ("sitemaps", summary.sitemaps)):
                for name, value in report._asdict().items() if report else ():
                    self.crawler.stats.set_value(f"skimhound/{part}/{name}", value)
            if summary.refresh:
                since = shlex.join(
                    ["--name", summary.name, "--db", summary.db, "--since", summary.refresh.started_at]
                )
                self.logger.info("%s See them: skimhound results %s", refresh_news(summary.refresh), since)
            for held_for, count in summary.held.items():
                self.crawler.stats.set_value(f"skimhound/held/{held_for}", count)

    def _request(self, task: Task) -> Request:
        meta: dict[str, Any] = {"task": task, "verbatim_url": True}
        if task.timeout:
            meta["download_timeout"] = min(task.timeout, self.settings.getfloat("DOWNLOAD_TIMEOUT"))
        headers = dict(task.conditions)
        return Request(
            task.url, self.parse, headers=headers, errback=self._failed, meta=meta, dont_filter=True
        )

    async def _failed(self, failure: Any) -> list[Result]:
        if not self.crawler.engine.running:
            return []  # It was cut short, and its lease is handed back.
        return await self._receive(failure.request.meta["task"], reply_of_failure(failure.value))

    async def _receive(self, task: Task, reply: Reply) -> list[Result]:
        """The first reply waits a moment for others, and then speaks for all."""
        crawl = self.run.crawl
        self._arrivals.append(Arrival(task, reply, time.time()))
        if len(self._arrivals) >= crawl.in_flight:
            self._all_arrived.set()
        if self._is_storing:
            return []
        self._is_storing = True
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_GATHER):
                    await self._all_arrived.wait()
            while self._store_some():
                await asyncio.sleep(_SECONDS_TO_SEND)
        finally:
            self._is_storing = False
            self._all_arrived.clear()
        return crawl.tally.take_results()

    def _store_some(self) -> bool:
        """Gives whether any replies are left."""
        batch, self._arrivals = self._arrivals[:_LARGEST_BATCH], self._arrivals[_LARGEST_BATCH:]
        self._news.set()
        if not self.run.failure:
            try:
                self.run.crawl.receive(batch)
                self.crawler.signals.send_catch_log(progressed)
            except Exception as error:
                self.run.failure = error
        return bool(self._arrivals)
