"""What a polite fetcher remembers of each host."""

import asyncio
from dataclasses import dataclass, field
from time import monotonic

from classifier.urls import origin_of
from crawler.web.robots import RobotsRules

_FORGET_AFTER_SECONDS = 3600.0
_PRUNE_FROM = 1000


@dataclass
class Visit:
    rules: RobotsRules = field(default_factory=lambda: RobotsRules(unreachable=True))
    failure: str = ""
    """Why the rules are unreachable."""
    rules_expire_at: float = float("-inf")
    rules_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    next_request_at: float = field(default_factory=monotonic)
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def wait_for_turn(self, delay: float) -> None:
        async with self._turn:
            while (wait := self.next_request_at - monotonic()) > 0:
                await asyncio.sleep(wait)
            self.next_request_at = monotonic() + delay


class Visits:
    """Fetchers that share one of these share their robots.txt files and their delays."""

    def __init__(self) -> None:
        self._by_origin: dict[str, Visit] = {}

    def to(self, url: str) -> Visit:
        origin = origin_of(url)
        if origin not in self._by_origin:
            self._forget_old()
            self._by_origin[origin] = Visit()
        return self._by_origin[origin]

    def _forget_old(self) -> None:
        if self._by_origin and len(self._by_origin) % _PRUNE_FROM == 0:
            cutoff = monotonic() - _FORGET_AFTER_SECONDS
            self._by_origin = {
                origin: visit for origin, visit in self._by_origin.items() if visit.next_request_at > cutoff
            }
