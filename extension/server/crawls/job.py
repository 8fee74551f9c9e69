"""One crawl that this server runs."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from classifier.errors import SkimhoundError
from classifier.page import Page
from crawler.options import CrawlOptions
from crawler.process import CrawlProcess
from extension.server.crawls.orders import Order
from extension.server.crawls.progress import read_progress
from storage.store import Store

_PATIENCE_SECONDS, _SECONDS_BEFORE_A_KILL = 2, 6


class Job:
    def __init__(self, order: Order, store: Store, model: str) -> None:
        self.max_pages = order.max_pages
        self.failure: str | None = None
        self.is_stopping = False
        self.is_stored = False
        """Whether it left a crawl in the store. One that is missing later was deleted."""
        self._store = store
        self._options = CrawlOptions(
            name=order.name, db=store.db, model=model, scope=order.scope, max_pages=order.max_pages
        )
        self._process: CrawlProcess | None = None
        self.task = asyncio.create_task(self._run(order))

    def stop(self) -> None:
        if not (self.task.done() or self.is_stopping):
            self.is_stopping = True
            if self._process:
                self._process.stop()
                asyncio.get_running_loop().call_later(_SECONDS_BEFORE_A_KILL, self._process.kill)

    async def _run(self, order: Order) -> None:
        try:
            failure = await self._crawl(order.seeds, order.examples)
            if order.spare_seeds and not self.is_stopping and await self._led_nowhere(order):
                failure = await self._crawl(order.spare_seeds)
            self.is_stored = await asyncio.to_thread(read_progress, self._store, order.name) is not None
        except SkimhoundError as error:
            failure = str(error)
        self.failure = None if self.is_stopping else failure

    async def _led_nowhere(self, order: Order) -> bool:
        progress = await asyncio.to_thread(read_progress, self._store, order.name)
        return progress is not None and progress.pages <= len(order.seeds) < order.max_pages

    async def _crawl(self, seeds: tuple[str, ...], examples: tuple[Page, ...] = ()) -> str | None:
        """Gives the cause, if it fails."""
        if self.is_stopping:
            return None
        self._process = process = CrawlProcess(patience=_PATIENCE_SECONDS, quiet=True)
        options = replace(self._options, seeds=seeds, like=examples)
        # Not in the loop's own threads, which the routes need.
        thread = ThreadPoolExecutor(1)
        try:
            await asyncio.wrap_future(thread.submit(process.run, options))
        except SkimhoundError as error:
            return str(error)
        finally:
            process.kill()
            thread.shutdown(wait=False)
        return None
