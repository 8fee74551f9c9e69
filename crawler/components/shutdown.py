"""Cuts open requests short after Ctrl-C. Scrapy waits for them, and sends no signal until they have ended."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

_SECONDS_TO_NOTICE_A_STOP = 0.5


class QuickShutdown:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._deadlines: set[asyncio.Timeout] = set()
        self._watcher: asyncio.Task[None] | None = None
        crawler.signals.connect(self._close, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @asynccontextmanager
    async def deadline(self) -> AsyncIterator[None]:
        self._watcher = self._watcher or asyncio.create_task(self._watch())
        async with asyncio.timeout(None) as deadline:
            self._deadlines.add(deadline)
            try:
                yield
            finally:
                self._deadlines.discard(deadline)

    async def _watch(self) -> None:
        engine = self._crawler.engine
        while True:
            await asyncio.sleep(_SECONDS_TO_NOTICE_A_STOP)
            if engine.running:
                continue
            for deadline in self._deadlines:
                if not deadline.expired():
                    deadline.reschedule(0)
            for slot in engine.downloader.slots.values():
                while slot.queue:  # These wait for a delay of Scrapy's, such as AutoThrottle's.
                    slot.queue.popleft()[1].errback(TimeoutError())

    def _close(self) -> None:
        if self._watcher:
            self._watcher.cancel()


def until_stopped(crawler: Crawler) -> AbstractAsyncContextManager[None]:
    """What runs inside it ends with a TimeoutError when the crawl is stopped."""
    shutdown = crawler.get_extension(QuickShutdown)
    assert shutdown
    return shutdown.deadline()
