"""Fetches the scripts and data that one page asks for, under the crawl's rules."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from math import inf
from time import monotonic, time
from urllib.parse import unquote

from classifier.urls import as_given, origin_of, resolve_url
from crawler.hosts.backoff import retry_after
from crawler.messages import Reply
from crawler.web.addresses import AddressPolicy, is_loopback
from crawler.web.credentials import Credentials
from crawler.web.limits import MAX_REDIRECTS, REDIRECTS
from crawler.web.transport import FetchError, HttpReply, Transport, redirect_target
from crawler.web.visits import Visits

MAX_REQUESTS = 100
REQUESTS_AT_ONCE = 4
_REPLIES_OF_FULL_SIZE = 3
_KEPT_SCRIPT_BYTES = 64 << 20
_BUSY_STATUSES = (429, 503)
_LONGEST_PAUSE_SECONDS = 3600
_PRUNE_FROM = 1000
_MEDIA_TYPES = ("image/", "audio/", "video/", "font/")
# A script's own headers, such as an API's key, are sent on. These are the browser's, or the connection's.
_DROPPED_HEADERS = (
    *("accept-encoding", "connection", "content-length", "cookie", "host", "if-"),
    *("proxy-", "referer", "sec-", "user-agent"),
)


@dataclass(frozen=True)
class Resource:
    status: int
    content_type: str
    body: bytes


class ScriptCache:
    """A site's pages share their scripts, so those last used are kept."""

    def __init__(self) -> None:
        self._by_url: dict[str, Resource] = {}
        self._bytes = 0

    def get(self, url: str) -> Resource | None:
        if script := self._by_url.pop(url, None):
            self._by_url[url] = script
        return script

    def keep(self, url: str, script: Resource) -> None:
        if url not in self._by_url:
            self._by_url[url] = script
            self._bytes += len(url) + len(script.body)
        while self._bytes > _KEPT_SCRIPT_BYTES:
            oldest = next(iter(self._by_url))
            self._bytes -= len(oldest) + len(self._by_url.pop(oldest).body)


@dataclass
class _Slot:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_ended_at: float = -inf
    paused_until: float = -inf
    users: int = 0


class Throttle:
    """Keeps the delay between all requests to a host, whether the crawl or the browser makes them."""

    def __init__(self, visits: Visits, delay: Callable[[str], float], *, is_serial: bool) -> None:
        self._visits = visits
        self._delay = delay
        self._is_serial = is_serial
        self._slots: dict[str, _Slot] = {}

    def delay(self, url: str) -> float:
        return max(self._delay(url), self._visits.robots.crawl_delay(url))

    @asynccontextmanager
    async def turn(self, url: str) -> AsyncIterator[None]:
        """Make the request inside this. With any delay, a host has one request at a time."""
        slot = self._slot(url)
        slot.users += 1
        try:
            async with slot.lock if self._is_serial or self.delay(url) else nullcontext():
                while (
                    wait := max(slot.last_ended_at + self.delay(url), slot.paused_until) - monotonic()
                ) > 0:
                    await asyncio.sleep(wait)
                try:
                    yield
                finally:
                    slot.last_ended_at = monotonic()
        finally:
            slot.users -= 1

    def heed(self, url: str, status: int, headers: Mapping[str, str]) -> None:
        """Pause the host if its reply asks for that."""
        headers = {name: headers.get(name, "") for name in ("retry-after", "date")}
        if seconds := retry_after(Reply(status, headers), time()):
            self._slot(url).paused_until = monotonic() + min(seconds, _LONGEST_PAUSE_SECONDS)

    def _slot(self, url: str) -> _Slot:
        origin = origin_of(url)
        if origin not in self._slots:
            if len(self._slots) % _PRUNE_FROM == 0:
                cutoff = monotonic() - _LONGEST_PAUSE_SECONDS
                self._slots = {
                    key: slot
                    for key, slot in self._slots.items()
                    if slot.users or slot.last_ended_at > cutoff
                }
            self._slots[origin] = _Slot()
        return self._slots[origin]


@dataclass(frozen=True)
class Shared:
    """What holds for every page of a crawl."""

    addresses: AddressPolicy
    exclude: Sequence[re.Pattern[str]]
    visits: Visits
    throttle: Throttle
    scripts: ScriptCache
    seconds: float
    max_bytes: int
    credentials: Credentials


class Resources:
    """`headers` and `proxy` are those of the request for the page."""

    def __init__(self, shared: Shared, page_url: str, headers: Mapping[str, str], proxy: str | None) -> None:
        self._shared = shared
        self._page_url = page_url
        self._headers = {
            name.title(): value for name, value in headers.items() if not name.lower().startswith("if-")
        }
        self._proxy = proxy
        self._addresses = shared.addresses.narrowed_to(page_url)
        self._transport = Transport(
            self._addresses, shared.seconds, None, shared.credentials.narrowed_to(page_url)
        )
        self._slots = asyncio.Semaphore(REQUESTS_AT_ONCE)
        self._fetches: dict[str, asyncio.Task[Resource | None]] = {}
        self._busy_origins: set[str] = set()
        self._requests_left = MAX_REQUESTS
        self._bytes_left = shared.max_bytes * _REPLIES_OF_FULL_SIZE

    async def get(self, url: str, headers: Mapping[str, str], is_script: bool) -> Resource | None:
        """None if it is refused, or fails. A URL is requested once, however often the page asks."""
        target = resolve_url(self._page_url, url)
        if target is None or (target not in self._fetches and len(self._fetches) >= 10 * MAX_REQUESTS):
            return None
        if target not in self._fetches:
            self._fetches[target] = asyncio.create_task(self._fetch(target, headers, is_script))
        fetch = self._fetches[target]
        await asyncio.wait([fetch])
        return None if fetch.cancelled() else fetch.result()

    async def close(self) -> None:
        self._requests_left = 0
        for fetch in self._fetches.values():
            fetch.cancel()
        await asyncio.gather(*self._fetches.values(), return_exceptions=True)
        await self._transport.close()

    async def _fetch(self, url: str, headers: Mapping[str, str], is_script: bool) -> Resource | None:
        # Behind the page's origin, so that no page is given what only another was allowed to fetch.
        key = f"{origin_of(self._page_url)} {url}"
        if is_script and (kept := self._shared.scripts.get(key)):
            return kept
        own = {
            name.title(): value for name, value in headers.items() if not name.startswith(_DROPPED_HEADERS)
        }
        try:
            async with self._slots:
                resource = await self._follow(url, own)
        except FetchError:
            return None
        if is_script and resource.status == 200:
            self._shared.scripts.keep(key, resource)
        return resource

    async def _follow(self, url: str, headers: Mapping[str, str]) -> Resource:
        """Redirects are followed here, as the browser would follow them without asking."""
        target = url
        for _ in range(MAX_REDIRECTS + 1):
            if is_loopback(self._page_url) and is_loopback(target):
                self._addresses.name(target)
            self._check_may_ask(target)
            await self._shared.visits.check_allowed(target, self._request)
            async with self._request(target, headers if origin_of(target) == origin_of(url) else {}) as reply:
                if reply.status not in REDIRECTS:
                    return await self._read(target, reply)
                target = redirect_target(target, reply)
        raise FetchError(url, "it redirects too many times")

    def _check_may_ask(self, url: str) -> None:
        if self._requests_left <= 0 or self._bytes_left <= 0:
            raise FetchError(url, "the page asks for too much")
        if origin_of(url) in self._busy_origins or not self._addresses.allows_url(url):
            raise FetchError(url, "its host may not be asked")
        if any(pattern.search(url) or pattern.search(unquote(url)) for pattern in self._shared.exclude):
            raise FetchError(url, "it is excluded")

    @asynccontextmanager
    async def _request(self, url: str, own: Mapping[str, str] | None = None) -> AsyncIterator[HttpReply]:
        # The user's other headers may hold a login, which is for the page's site alone.
        is_home = origin_of(url) == origin_of(self._page_url)
        headers = {name: value for name, value in self._headers.items() if is_home or name == "User-Agent"}
        async with self._shared.throttle.turn(url):
            if own is not None:  # Refusing a robots.txt would close its host to other pages too.
                self._check_may_ask(url)
            self._requests_left -= 1
            async with self._transport.get(as_given(url), headers | dict(own or {}), self._proxy) as reply:
                self._shared.throttle.heed(url, reply.status, reply.headers)
                if reply.status in _BUSY_STATUSES:
                    self._busy_origins.add(origin_of(url))
                yield reply

    async def _read(self, url: str, reply: HttpReply) -> Resource:
        if reply.media_type.startswith(_MEDIA_TYPES):
            raise FetchError(url, "it is a media file")
        body = await reply.read(self._shared.max_bytes + 1)
        self._bytes_left -= len(body)
        if len(body) > self._shared.max_bytes:
            raise FetchError(url, "it is too large")
        return Resource(reply.status, reply.headers.get("content-type", "text/plain"), body)
