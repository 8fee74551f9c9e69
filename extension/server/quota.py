"""Limits the bytes of large bodies that the server holds at once, by having requests wait their turn."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


class Quota:
    """First come, first served, so that smaller bodies cannot keep a larger one waiting for ever."""

    def __init__(self, size: int) -> None:
        self.waiting = 0
        self._free = size
        self._front = asyncio.Lock()
        self._freed = asyncio.Event()

    @contextmanager
    def share(self) -> Iterator["Share"]:
        """It is empty at first, and is given back when the block ends."""
        share = Share(self)
        try:
            yield share
        finally:
            share.shrink_to(0)

    async def take(self, size: int) -> None:
        self.waiting += 1
        try:
            async with self._front:
                while self._free < size:
                    self._freed.clear()
                    await self._freed.wait()
                self._free -= size
        finally:
            self.waiting -= 1

    def give_back(self, size: int) -> None:
        self._free += size
        self._freed.set()


class Share:
    """One request's part of the quota."""

    def __init__(self, quota: Quota) -> None:
        self.size = 0
        self._quota = quota

    @property
    def holds_up_others(self) -> bool:
        return bool(self.size and self._quota.waiting)

    async def take(self, size: int) -> None:
        """Once only: two requests that each waited for more could wait for each other."""
        await self._quota.take(size)
        self.size = size

    def shrink_to(self, size: int) -> None:
        if size < self.size:
            self._quota.give_back(self.size - size)
            self.size = size
