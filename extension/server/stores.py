"""The stores that a server shows: its own, and one that a first crawl may yet make in its folder."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from aiohttp import web

from classifier.errors import SkimhoundError
from storage.queries.overview import crawl_id_of
from storage.store import Store, open_store

_T = TypeVar("_T")


class Stores:
    def __init__(self, own: Store, awaited: str | None = None) -> None:
        self.own = own
        """The one that gets the crawls that the server starts."""
        self._awaited = awaited
        self._opened = [own]
        self._file: object = None
        self._lock = threading.Lock()

    def all(self) -> list[Store]:
        """The folder's comes first. It may open that one, so keep it off the event loop."""
        with self._lock, suppress(SkimhoundError):  # The crawl may still be making it.
            file = self._awaited and _identity_of(self._awaited)
            if len(self._opened) > 1 and file != self._file:  # It was deleted, and perhaps made anew.
                self._opened.pop(0).close()
            if self._awaited and file and len(self._opened) == 1:
                self._opened.insert(0, open_store(self._awaited))
                self._file = file
        return list(self._opened)

    async def holding(self, name: str) -> Store:
        """The first that has a crawl of this name, or else the server's own."""

        def find() -> Store:
            return next((store for store in self.all()[:-1] if crawl_id_of(store, name)), self.own)

        return await asyncio.to_thread(find) if self._awaited else self.own

    def close(self) -> None:
        for store in self._opened[:-1]:
            store.close()


def _identity_of(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        return (found := Path(path).stat()).st_dev, found.st_ino
    return None


class PerStore(Generic[_T]):
    """A part of the server that keeps something of one store, made once for each."""

    def __init__(self, stores: Stores, make: Callable[[Store], _T]) -> None:
        self._stores, self._make = stores, make
        self.made: dict[Store, _T] = {}

    async def for_crawl_in(self, request: web.Request) -> _T:
        store = await self._stores.holding(request.match_info["name"])
        if store not in self.made:
            self.made[store] = self._make(store)
        return self.made[store]


STORES = web.AppKey("stores", Stores)
