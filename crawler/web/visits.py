"""What a polite fetcher remembers of each host."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from time import monotonic

from aiohttp import ClientResponse

from classifier.urls import origin_of
from crawler.web.limits import MAX_REDIRECTS, MAX_ROBOTS_BYTES
from crawler.web.robots import RobotsRules
from crawler.web.transport import REDIRECTS, FetchError, read_up_to, redirect_target

Get = Callable[[str], AbstractAsyncContextManager[ClientResponse]]

_KEEP_RULES_SECONDS = 3600.0
_KEEP_FAILURE_SECONDS = 30.0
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

    async def learn_rules(self, status: int | None, body: bytes) -> None:
        self.rules = await asyncio.to_thread(RobotsRules.from_reply, status, body)
        keep = _KEEP_FAILURE_SECONDS if self.rules.unreachable else _KEEP_RULES_SECONDS
        self.rules_expire_at = monotonic() + keep

    def check_allowed(self, url: str) -> None:
        if self.rules.unreachable:
            raise FetchError(url, self.failure)
        if not self.rules.allows(url):
            raise FetchError(url, "the site's robots.txt forbids it")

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

    async def with_rules(self, url: str, get: Get) -> Visit:
        """The host's record, with fresh rules."""
        visit = self.to(url)
        async with visit.rules_lock:
            if monotonic() >= visit.rules_expire_at:
                try:
                    status, body = await _fetch_robots(url, get)
                    visit.failure = f"the site's robots.txt answered HTTP {status}, so nothing is allowed now"
                except FetchError as error:
                    status, body, visit.failure = None, b"", error.reason
                await visit.learn_rules(status, body)
        return visit

    def _forget_old(self) -> None:
        if self._by_origin and len(self._by_origin) % _PRUNE_FROM == 0:
            cutoff = monotonic() - _FORGET_AFTER_SECONDS
            self._by_origin = {
                origin: visit for origin, visit in self._by_origin.items() if visit.next_request_at > cutoff
            }


async def _fetch_robots(url: str, get: Get) -> tuple[int, bytes]:
    target = f"{origin_of(url)}/robots.txt"
    for _ in range(MAX_REDIRECTS + 1):
        async with get(target) as reply:
            if reply.status not in REDIRECTS:
                return reply.status, await read_up_to(reply, MAX_ROBOTS_BYTES + 1)
            target = redirect_target(target, reply)
    return reply.status, b""
