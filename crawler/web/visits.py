"""What a polite fetcher remembers of each host."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from time import monotonic

from classifier.urls import as_given, origin_of
from crawler.web.limits import MAX_REDIRECTS, MAX_ROBOTS_BYTES, REDIRECTS
from crawler.web.robots import Robots, RobotsCache, RobotsRules
from crawler.web.transport import FetchError, HttpReply, redirect_target

Get = Callable[[str], AbstractAsyncContextManager[HttpReply]]

_KEEP_RULES_SECONDS = 3600.0
_KEEP_FAILURE_SECONDS = 30.0
_FORGET_AFTER_SECONDS = 3600.0
_PRUNE_FROM = 1000


@dataclass
class _Visit:
    next_request_at: float = field(default_factory=monotonic)
    robots_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Visits:
    """Fetchers that share one of these share their robots.txt files and their delays."""

    def __init__(self) -> None:
        self.robots = RobotsCache(_KEEP_RULES_SECONDS, _KEEP_FAILURE_SECONDS)
        self._by_origin: dict[str, _Visit] = {}

    async def robots_for(self, url: str, get: Get) -> Robots:
        """The file is fetched if it is not known, or has expired."""
        origin = origin_of(url)
        async with self._to(origin).robots_lock:
            if robots := self.robots.fresh(origin, monotonic()):
                return robots
            try:
                return await self.learn(origin, *await _fetch_robots(url, get))
            except FetchError as error:
                return self.robots.learn(origin, RobotsRules(unreachable=True), error.reason, monotonic())

    async def learn(self, origin: str, status: int, body: bytes) -> Robots:
        rules = await asyncio.to_thread(RobotsRules.from_reply, status, body)
        failure = f"the site's robots.txt answered HTTP {status}, so nothing is allowed now"
        return self.robots.learn(origin, rules, failure, monotonic())

    async def check_allowed(self, url: str, get: Get) -> None:
        robots = await self.robots_for(url, get)
        if not robots.rules.allows(url):
            raise FetchError(url, robots.failure or "the site's robots.txt forbids it")

    def seconds_until_turn(self, url: str) -> float:
        return self._to(origin_of(url)).next_request_at - monotonic()

    async def wait_for_turn(self, url: str, delay: float) -> None:
        visit = self._to(origin_of(url))
        async with visit.turn:
            while (wait := visit.next_request_at - monotonic()) > 0:
                await asyncio.sleep(wait)
            visit.next_request_at = monotonic() + max(delay, self.robots.crawl_delay(url))

    def _to(self, origin: str) -> _Visit:
        if origin not in self._by_origin:
            if len(self._by_origin) % _PRUNE_FROM == 0:
                cutoff = monotonic() - _FORGET_AFTER_SECONDS
                visits = self._by_origin.items()
                self._by_origin = {key: visit for key, visit in visits if visit.next_request_at > cutoff}
            self._by_origin[origin] = _Visit()
        return self._by_origin[origin]


async def _fetch_robots(url: str, get: Get) -> tuple[int, bytes]:
    target = f"{origin_of(url)}/robots.txt"
    for _ in range(MAX_REDIRECTS + 1):
        async with get(as_given(target)) as reply:
            if reply.status not in REDIRECTS:
                return reply.status, await reply.read(MAX_ROBOTS_BYTES + 1)
            target = redirect_target(target, reply)
    return reply.status, b""
