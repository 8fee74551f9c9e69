"""Keeps a `Marker` for the crawl under review, in a thread of its own, and what its answers replaced."""

import asyncio
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from sqlalchemy import select

from classifier.errors import InputError, ModelError
from crawler.marks import Marker, Written
from crawler.revising import Revised
from extension.server.replies import ApiError
from storage.store import Store
from storage.tables import crawls

MAX_UNDOABLE = 1000

# A marker holds the crawl's model, which a server that runs all day should not keep.
_IDLE_SECONDS = 15 * 60

_T = TypeVar("_T")


class _Crawl(NamedTuple):
    """A new crawl can have both the name and the id of a deleted one."""

    id: int
    created_at: str


class Reviewer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._thread = ThreadPoolExecutor(1, "review")
        self._idle: asyncio.TimerHandle | None = None
        # Only the thread touches the rest.
        self._held: tuple[_Crawl, Marker] | None = None
        self._undoable: dict[tuple[_Crawl, str], Written] = {}

    async def run(self, name: str, work: Callable[[Marker], _T]) -> _T:
        return await self._submit(name, lambda _, marker: work(marker))

    async def change(self, name: str, work: Callable[[Marker], tuple[_T, Written]]) -> tuple[_T, str]:
        """Gives the work's result, and the key with which to undo it."""

        def change(crawl: _Crawl, marker: Marker) -> tuple[_T, str]:
            key = secrets.token_hex(8)
            result, self._undoable[crawl, key] = work(marker)
            if len(self._undoable) > MAX_UNDOABLE:
                del self._undoable[next(iter(self._undoable))]
            return result, key

        return await self._submit(name, change)

    async def undo(self, name: str, key: str) -> Revised:
        def undo(crawl: _Crawl, marker: Marker) -> Revised:
            if (crawl, key) not in self._undoable:
                raise ApiError(404, "That answer can no longer be undone. Clear the page's mark instead.")
            revised = marker.undo(self._undoable[crawl, key])
            del self._undoable[crawl, key]
            return revised

        return await self._submit(name, undo)

    async def close(self) -> None:
        if self._idle:
            self._idle.cancel()
        await asyncio.wrap_future(self._thread.submit(self._release))
        self._thread.shutdown()

    async def _submit(self, name: str, work: Callable[[_Crawl, Marker], _T]) -> _T:
        if self._idle:
            self._idle.cancel()
        self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._thread.submit, self._release)
        return await asyncio.wrap_future(self._thread.submit(self._work, name, work))

    def _work(self, name: str, work: Callable[[_Crawl, Marker], _T]) -> _T:
        crawl = self._find(name)
        try:
            if self._held is None or self._held[0] != crawl:
                self._held = crawl, Marker(self._store, name)
            return work(*self._held)
        except (ApiError, ModelError):
            raise
        except InputError as error:
            self._find(name)  # It may have been deleted meanwhile.
            raise ApiError(422, str(error)) from None
        except Exception:
            self._find(name)
            raise

    def _find(self, name: str) -> _Crawl:
        with self._store.session() as session:
            row = session.execute(select(*crawls.c[_Crawl._fields]).where(crawls.c.name == name)).first()
        if row is None:
            raise ApiError(404, "This store has no crawl of that name.")
        return _Crawl(*row)

    def _release(self) -> None:
        self._held = None
