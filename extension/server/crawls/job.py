"""One crawl that this server runs."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from classifier.errors import SkimhoundError
from crawler.options import CrawlOptions
from crawler.process import CrawlProcess
from extension.server.crawls.orders import Order
from extension.server.crawls.progress import note_spare_seeds, read_progress
from storage.store import Store

_PATIENCE_SECONDS, _SECONDS_BEFORE_A_KILL = 2, 6


class Job:
    def __init__(self, order: Order, store: Store, model: str | None) -> None:
        """With no `model`, the crawl keeps its own."""
        self.max_pages = order.options.max_pages or 0
        self.failure: str | None = None
        self.is_stopping = False
        self.left_at: str | None = None
        """The last update of the crawl that it left in the store. One that is missing later was deleted."""
        self._store = store
        self._options = replace(order.options, db=store.db, model=model)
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
            failure = await self._crawl(self._options)
            if order.spare_seeds and not self.is_stopping and await self._led_nowhere(order.name):
                await asyncio.to_thread(note_spare_seeds, self._store, order.name, order.spare_seeds)
                failure = await self._crawl(
                    replace(self._options, seeds=order.spare_seeds, about=None, like=())
                )
            progress = await asyncio.to_thread(read_progress, self._store, order.name)
            self.left_at = progress.updated_at if progress else None
        except SkimhoundError as error:
            failure = str(error)
        self.failure = None if self.is_stopping else failure

    async def _led_nowhere(self, name: str) -> bool:
        progress = await asyncio.to_thread(read_progress, self._store, name)
        return progress is not None and progress.pages <= len(self._options.seeds) < self.max_pages

    async def _crawl(self, options: CrawlOptions) -> str | None:
        """Gives the cause, if it fails."""
        if self.is_stopping:
            return None
        # Not in the loop's own threads, which the routes need.
        thread = ThreadPoolExecutor(1)
        try:
            self._process = CrawlProcess(patience=_PATIENCE_SECONDS, quiet=True)
            await asyncio.wrap_future(thread.submit(self._process.run, options))
        except SkimhoundError as error:
            return str(error)
        finally:
            if self._process:
                self._process.kill()
            thread.shutdown(wait=False)
        return None
