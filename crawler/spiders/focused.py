"""The spider. It only carries requests and replies between Scrapy and the Engine."""

import asyncio
import shlex
import sys
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import Response

from classifier.errors import SkimhoundError
from crawler.components.handler import WAS_SENT
from crawler.components.http import REFUSAL, raw_headers_of
from crawler.messages import Arrival, Reply, Task
from crawler.options import CrawlOptions, Plan
from crawler.run import Run
from crawler.spiders.settings import FINAL, read_pace
from crawler.summary import CrawlSummary, Progress, refresh_news
from crawler.web.addresses import AddressPolicy
from crawler.web.credentials import Credentials
from crawler.web.headers import kept_headers
from crawler.web.transport import FetchError

Result = dict[str, Any]

progressed = object()
"""A Scrapy signal, sent when replies have been stored."""

_ADDON = "crawler.components.addon.FocusedAddon"
# Replies that are analysed and stored together cost less each. So one waits for others, for about as long
# as a batch takes.
_LEAST_SECONDS_TO_GATHER, _MOST_SECONDS_TO_GATHER = 0.003, 0.03
# Between batches requests must go out, or else all hosts fall into step and wait for each other.
_LARGEST_BATCH, _SECONDS_TO_SEND = 4, 0.001


class FocusedSpider(Spider):
    """Takes the options of `skimhound crawl` as arguments, and yields each page's row of `results`."""

    name = "focused"

    def __init__(self, run: Run, logs_failure: bool) -> None:
        super().__init__()
        self.run = run
        self.on_finish: list[Callable[[], None]] = []
        """These are called once there is a summary, before any other receiver of `spider_closed`."""
        self._logs_failure = logs_failure
        self._news = asyncio.Event()
        self._is_closed = False
        self._arrivals: list[Arrival] = []
        self._tasks: list[Task] = []
        self._seconds_to_gather = _LEAST_SECONDS_TO_GATHER
        self._is_storing = False
        self._batch_is_full = asyncio.Event()
        self._stopping: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        settings = crawler.settings
        settings.set("ADDONS", settings.getdict("ADDONS") | {_ADDON: sys.maxsize}, FINAL)
        if not (run := arguments.get("_run")):
            options = CrawlOptions.from_arguments(arguments)
            run = Run(options, read_pace(settings, options))
        # Whoever gives a run raises its failure. With no log, Python would print it as well.
        logs_failure = "_run" not in arguments or crawler.settings.getbool("LOG_INSTALL_ROOT_HANDLER")
        return super().from_crawler(crawler, run, logs_failure)

    # All that the components know of the crawl.

    @property
    def plan(self) -> Plan:
        return self.run.plan

    @property
    def addresses(self) -> AddressPolicy:
        return self.run.engine.addresses

    @cached_property
    def credentials(self) -> Credentials:
        keeps_cookies = self.settings.getbool("COOKIES_ENABLED")
        return Credentials(self.run.login, self.run.seeds, keeps_cookies=keeps_cookies)

    @property
    def is_signed_in(self) -> bool:
        return bool(self.run.login.ways)

    @property
    def backlog(self) -> int:
        """The bytes that have been downloaded, and are still to be read."""
        return self.run.engine.backlog + sum(len(arrival.reply.body) for arrival in self._arrivals)

    @property
    def progress(self) -> Progress:
        return self.run.progress

    @property
    def is_refresh(self) -> bool:
        return self.progress.refreshed is not None

    @property
    def summary(self) -> CrawlSummary | None:
        return self.run.summary

    def fail(self, error: Exception) -> None:
        self.run.failure = self.run.failure or error

    async def start(self) -> AsyncIterator[Request | Result]:
        """Feeds the whole crawl: it sends what the engine gives after each batch of replies, or pause."""
        engine = self.run.engine
        self.logger.info("Crawl name: %s", self.progress.name)
        engine.tally.keeps_results = self.settings.getbool("SKIMHOUND_ITEMS", True)
        self._advance()
        while not (self._is_closed or self.run.failure):
            self._news.clear()
            tasks, self._tasks = self._tasks, []
            for task in tasks:
                yield self._request(task)
            for result in engine.tally.take_results():
                yield result
            if engine.is_over:
                break
            if self.run.is_out_of_time:  # As on Ctrl-C, open requests are cut short and handed back.
                self._stopping = asyncio.create_task(self.crawler.stop_async())
                break
            try:
                async with asyncio.timeout(engine.wake_at - time.time()):
                    await self._news.wait()
            except TimeoutError:
                self._advance()
        if self.run.failure:
            raise CloseSpider("failed")

    async def parse(self, response: Response, **_: Any) -> list[Result]:
        return await self._receive(response.meta["task"], _reply_of_response(response))

    def closed(self, reason: str) -> None:
        self._is_closed = True
        self._news.set()
        self.run.finish()
        for callback in self.on_finish:
            callback()
        if failure := self.run.failure:
            if self._logs_failure:
                trace = None if isinstance(failure, SkimhoundError) else failure
                self.logger.error("%s", failure, exc_info=trace)
        elif summary := self.run.summary:
            message = "Crawl %s stopped (%s): %d pages, %d on topic, in %s"
            self.logger.info(
                message, summary.name, summary.stop_reason, summary.pages, summary.on_topic, summary.db
            )
            if summary.refresh:
                since = shlex.join(
                    ["--name", summary.name, "--db", summary.db, "--since", summary.refresh.started_at]
                )
                self.logger.info("%s See them: skimhound results %s", refresh_news(summary.refresh), since)

    def _request(self, task: Task) -> Request:
        meta: dict[str, Any] = {"task": task, "verbatim_url": True}
        if task.timeout:
            limit = self.settings.getfloat("DOWNLOAD_TIMEOUT")
            meta["download_timeout"] = min(task.timeout, limit or task.timeout)
        headers = dict(task.conditions)
        return Request(
            task.url, self.parse, headers=headers, errback=self._failed, meta=meta, dont_filter=True
        )

    async def _failed(self, failure: Any) -> list[Result]:
        if not self.crawler.engine.running:
            return []  # It was cut short, and its lease is handed back.
        request = failure.request
        return await self._receive(request.meta["task"], _reply_of_failure(failure.value, request))

    async def _receive(self, task: Task, reply: Reply) -> list[Result]:
        """The first reply waits a moment for others, and then speaks for all."""
        engine = self.run.engine
        self._arrivals.append(Arrival(task, reply, time.time()))
        if len(self._arrivals) >= min(engine.in_flight, _LARGEST_BATCH):
            self._batch_is_full.set()
        if self._is_storing:
            return []
        self._is_storing = True
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._seconds_to_gather):
                    await self._batch_is_full.wait()
            while self._store_some():
                await asyncio.sleep(_SECONDS_TO_SEND)
        finally:
            self._is_storing = False
            self._batch_is_full.clear()
        return engine.tally.take_results()

    def _store_some(self) -> bool:
        """Gives whether any replies are left."""
        batch, self._arrivals = self._arrivals[:_LARGEST_BATCH], self._arrivals[_LARGEST_BATCH:]
        started_at = time.monotonic()
        self._advance(batch)
        seconds = time.monotonic() - started_at
        self._seconds_to_gather = min(max(seconds, _LEAST_SECONDS_TO_GATHER), _MOST_SECONDS_TO_GATHER)
        return bool(self._arrivals)

    def _advance(self, arrivals: Sequence[Arrival] = ()) -> None:
        engine = self.run.engine
        self._news.set()
        if self.run.failure or self._is_closed:
            return
        try:
            if arrivals:
                engine.receive(arrivals)
            # Once it is stopping, a lease would only spend the budget.
            if self.crawler.engine.running and not self.run.is_out_of_time:
                self._tasks += engine.next_tasks()
            else:
                engine.commit()
            self.crawler.signals.send_catch_log(progressed)
        except Exception as error:
            self.run.failure = error


def _reply_of_response(response: Response) -> Reply:
    return Reply(
        response.status,
        kept_headers(raw_headers_of(response)),
        response.body,
        is_cached="cached" in response.flags and WAS_SENT not in response.meta,
        refusal=response.meta.get(REFUSAL),
        sets_cookie=b"Set-Cookie" in response.headers,
    )


def _reply_of_failure(error: BaseException, request: Request) -> Reply:
    if isinstance(error, FetchError):
        return Reply(error=error.reason, error_may_pass=error.may_pass)
    if isinstance(error, asyncio.CancelledError):
        return Reply(error="the request was cut short", error_may_pass=True)
    if isinstance(error, IgnoreRequest):
        reason = "a Scrapy middleware dropped it, or the cache does not have it"
        return Reply(error=reason, is_cached=WAS_SENT not in request.meta)
    # Only the name: the message of an unknown exception may hold a proxy's password.
    return Reply(error=f"the request failed in Scrapy ({type(error).__name__})")
