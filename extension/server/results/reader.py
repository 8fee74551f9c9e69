"""Runs queries in threads of their own, so that neither the event loop nor a look-up waits for them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate, ParamSpec, TypeVar

from aiohttp import web

from extension.server.replies import ApiError
from extension.server.stores import PerStore
from storage.queries.overview import crawl_id_of
from storage.search import Indexer
from storage.store import Store

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Reader:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._indexer = Indexer(store)
        self._threads = ThreadPoolExecutor(4, "results")

    async def run(
        self, query: Callable[Concatenate[Store, _P], _T], *args: _P.args, **kwargs: _P.kwargs
    ) -> _T:
        return await asyncio.wrap_future(self._threads.submit(query, self.store, *args, **kwargs))

    async def crawl_id(self, name: str) -> int:
        crawl_id = await self.run(crawl_id_of, name)
        if crawl_id is None:
            raise ApiError(404, "This store has no crawl of that name.")
        return crawl_id

    async def index(self, name: str, patience: float | None) -> None:
        """Wait for the search index, or for `patience` seconds. The work goes on after that."""
        job = self._indexer.update(name)
        waiter = asyncio.wrap_future(job)
        # A failure that comes too late for this request is raised by the next.
        waiter.add_done_callback(lambda _: waiter.cancelled() or waiter.exception())
        await asyncio.wait([waiter], timeout=patience)
        if job.done():
            job.result()

    def close(self) -> None:
        self._indexer.close()
        self._threads.shutdown(wait=False, cancel_futures=True)


READERS = web.AppKey("results_readers", PerStore[Reader])


async def reader_of(request: web.Request) -> Reader:
    """For the store that holds the request's crawl."""
    return await request.app[READERS].for_crawl_in(request)
