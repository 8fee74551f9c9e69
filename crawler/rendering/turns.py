"""Keeps the delay between all requests to a host, whether the crawl or the browser makes them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from math import inf
from time import monotonic, time

from aiohttp import ClientResponse

from classifier.urls import origin_of
from crawler.sites.retry_after import retry_after
from crawler.steps.messages import Reply
from crawler.web.visits import Visits

BUSY_STATUSES = (429, 503)
_LONGEST_PAUSE_SECONDS = 3600
_PRUNE_FROM = 1000


@dataclass
class _Line:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_ended_at: float = -inf
    paused_until: float = -inf
    users: int = 0


class Turns:
    def __init__(self, visits: Visits, delay: float) -> None:
        self._visits = visits
        self._delay = delay
        self._lines: dict[str, _Line] = {}

    def delay(self, url: str) -> float:
        return max(self._delay, self._visits.to(url).rules.crawl_delay or 0)

    @asynccontextmanager
    async def take(self, url: str) -> AsyncIterator[None]:
        """Make the request inside this. With any delay, a host has one request at a time."""
        line = self._line(url)
        line.users += 1
        try:
            async with line.lock if self.delay(url) else nullcontext():
                while (
                    wait := max(line.last_ended_at + self.delay(url), line.paused_until) - monotonic()
                ) > 0:
                    await asyncio.sleep(wait)
                try:
                    yield
                finally:
                    line.last_ended_at = monotonic()
        finally:
            line.users -= 1

    def heed(self, url: str, reply: ClientResponse) -> None:
        """Pause the host if its reply asks for that."""
        headers = {name: reply.headers.get(name, "") for name in ("retry-after", "date")}
        if seconds := retry_after(Reply(reply.status, headers), time()):
            self._line(url).paused_until = monotonic() + min(seconds, _LONGEST_PAUSE_SECONDS)

    def _line(self, url: str) -> _Line:
        origin = origin_of(url)
        if origin not in self._lines:
            if len(self._lines) % _PRUNE_FROM == 0:
                cutoff = monotonic() - _LONGEST_PAUSE_SECONDS
                self._lines = {
                    key: line
                    for key, line in self._lines.items()
                    if line.users or line.last_ended_at > cutoff
                }
            self._lines[origin] = _Line()
        return self._lines[origin]
