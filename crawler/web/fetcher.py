"""A small, polite fetcher of single pages, for everything that is not a crawl."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Self

from aiohttp import ClientResponse
from aiohttp.abc import AbstractResolver

from classifier.errors import PageRefusedError
from classifier.html.decoding import decode_html
from classifier.html.parsing import parse_html
from classifier.page import Page
from classifier.urls import normalize_url
from crawler.web.addresses import AddressPolicy
from crawler.web.limits import DEFAULT_DELAY_SECONDS, MAX_REDIRECTS, MAX_REPLY_BYTES, REPLY_TIMEOUT_SECONDS
from crawler.web.robots import says_nofollow
from crawler.web.transport import (
    REDIRECTS,
    FetchError,
    Transport,
    read_start_of_html,
    read_up_to,
    redirect_target,
)
from crawler.web.visits import Visits

_LONGEST_WAIT_SECONDS = 120.0


class Fetcher:
    """Use it as `async with Fetcher() as fetcher`. Any number of fetches may run at once."""

    def __init__(
        self,
        *,
        delay: float = DEFAULT_DELAY_SECONDS,
        timeout: float = REPLY_TIMEOUT_SECONDS,
        policy: AddressPolicy | None = None,
        visits: Visits | None = None,
        resolver: AbstractResolver | None = None,
    ) -> None:
        self._delay = delay
        self._timeout = timeout
        self._policy = policy or AddressPolicy()
        self._visits = visits or Visits()
        self._resolver = resolver

    async def __aenter__(self) -> Self:
        self._transport = Transport(self._policy, self._timeout, self._resolver)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.close()

    async def fetch_page(self, url: str) -> Page:
        """Fetch a URL that the user gave, which may so be on a private host. The page has the final URL."""
        target = normalize_url(url)
        if target is None:
            raise FetchError(url, "it is not an HTTP or HTTPS URL")
        self._policy.name(target)
        return await self.fetch_link(target)

    async def fetch_link(self, url: str, in_scope: Callable[[str], bool] = lambda _: True) -> Page:
        """Fetch a normalised URL that a page gave. Each redirect must be `in_scope`."""
        target = url
        try:
            for _ in range(MAX_REDIRECTS + 1):
                if not in_scope(target):
                    raise FetchError(target, "it leads to another site")
                await self._wait_for_permission(target)
                async with self._transport.get(target) as reply:
                    if reply.status in REDIRECTS:
                        target = redirect_target(target, reply)
                        continue
                    body = await _html_body(target, reply)
                return await asyncio.to_thread(_parse, target, reply, body)
        except FetchError as error:
            raise FetchError(url, error.reason, error.status) from None
        raise FetchError(url, "it redirects too many times")

    async def robots_allow(self, url: str) -> bool:
        return (await self._visits.robots_for(url, self._transport.get)).rules.allows(url)

    async def _wait_for_permission(self, url: str) -> None:
        await self._visits.check_allowed(url, self._transport.get)
        wait = self._visits.seconds_until_turn(url)
        if wait > max(_LONGEST_WAIT_SECONDS, self._delay):
            raise FetchError(url, f"the site's robots.txt asks for a wait of {wait:.0f} more seconds")
        await self._visits.wait_for_turn(url, self._delay)


async def _html_body(url: str, reply: ClientResponse) -> bytes:
    if not 200 <= reply.status < 300:
        raise FetchError(url, f"the site answered HTTP {reply.status}", reply.status)
    start, is_page = await read_start_of_html(reply)
    if not is_page:
        raise FetchError(url, f"it is not an HTML page but {reply.content_type[:80]}", reply.status)
    body = start + await read_up_to(reply, MAX_REPLY_BYTES + 1 - len(start))
    if len(body) > MAX_REPLY_BYTES:
        raise FetchError(url, f"it is larger than {MAX_REPLY_BYTES >> 20} MiB", reply.status)
    return body


def _parse(url: str, reply: ClientResponse, body: bytes) -> Page:
    try:
        page = parse_html(decode_html(body, reply.headers.get("Content-Type")), url)
    except PageRefusedError as error:
        raise FetchError(url, str(error).rstrip("."), reply.status) from None
    if says_nofollow(", ".join(reply.headers.getall("X-Robots-Tag", ()))):
        return replace(page, nofollow=True)
    return page
