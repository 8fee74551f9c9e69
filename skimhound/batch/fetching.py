"""Fetching for code that is not asynchronous."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Self, TypeVar

from crawler.web.credentials import Credentials
from crawler.web.fetcher import Fetcher
from crawler.web.limits import DEFAULT_DELAY_SECONDS
from crawler.workers.tuning import allow_many_connections

T = TypeVar("T")


class BackgroundFetcher:
    """A Fetcher on its own thread, so that no reply times out while the caller computes or is blocked."""

    def __init__(self, delay: float | None) -> None:
        self._fetcher = Fetcher(
            delay=DEFAULT_DELAY_SECONDS if delay is None else delay, credentials=Credentials()
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self) -> Self:
        allow_many_connections()
        self._thread.start()
        self.submit(Fetcher.__aenter__).result()
        return self

    def __exit__(self, *_: object) -> None:
        self.submit(_shut_down).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def submit(self, work: Callable[[Fetcher], Awaitable[T]]) -> Future[T]:
        async def run() -> T:
            return await work(self._fetcher)

        return asyncio.run_coroutine_threadsafe(run(), self._loop)


async def _shut_down(fetcher: Fetcher) -> None:
    unfinished = asyncio.all_tasks() - {asyncio.current_task()}
    for task in unfinished:
        task.cancel()
    await asyncio.gather(*unfinished, return_exceptions=True)
    await fetcher.__aexit__()
