"""One crawl that this server runs."""

import asyncio
from contextlib import closing

from classifier.errors import HelperDiedError, SkimhoundError
from classifier.processes import Helper
from extension.server.crawls import child
from extension.server.crawls.orders import Order
from extension.server.crawls.progress import read_progress
from storage.store import Store

_SECONDS_BEFORE_A_KILL = 6


class Job:
    def __init__(self, order: Order, store: Store, model: str) -> None:
        self.max_pages = order.max_pages
        self.failure: str | None = None
        self.is_stopping = False
        self.is_stored = False
        """Whether it left a crawl in the store. One that is missing later was deleted."""
        self._store = store
        self._options = {
            "name": order.name,
            "model": model,
            "scope": order.scope,
            "max_pages": order.max_pages,
        }
        self._helper: Helper | None = None
        self.task = asyncio.create_task(self._run(order))

    def stop(self) -> None:
        if not (self.task.done() or self.is_stopping):
            self.is_stopping = True
            if self._helper:
                self._helper.stop()
                asyncio.get_running_loop().call_later(_SECONDS_BEFORE_A_KILL, self._helper.kill)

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

    async def _crawl(self, seeds: tuple[str, ...], examples: str = "") -> str | None:
        """Gives the cause, if it fails."""
        if self.is_stopping:
            return None
        self._helper = Helper(child.__name__, environment=self._store.child_environment, quiet=True)
        try:
            with closing(self._helper):
                await self._helper.call_async(child.crawl, self._options | {"seeds": seeds}, examples)
        except HelperDiedError as error:
            if error.status is None:
                return f"The crawl failed: {error}"
            return f"The crawl's process was ended from outside (status {error.status})."
        except SkimhoundError as error:
            return str(error)
        return None
