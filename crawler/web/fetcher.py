"""A small, polite fetcher of single pages, for everything that is not a crawl."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Self

from aiohttp.abc import AbstractResolver

from classifier.errors import PageRefusedError
from classifier.formats.pdf import MAX_PDF_BYTES, abandon_pdf, too_large
from classifier.formats.reading import read_page, why_no_page
from classifier.html.forwarding import forward_of
from classifier.page import Page
from classifier.urls import as_given, as_linked, normalize_url, without_login
from crawler.web.actions import url_acts
from crawler.web.addresses import AddressPolicy
from crawler.web.bodies import PdfDownloads, read_start
from crawler.web.credentials import Credentials
from crawler.web.limits import (
    DEFAULT_DELAY_SECONDS,
    MAX_REDIRECTS,
    MAX_REPLY_BYTES,
    REDIRECTS,
    REPLY_TIMEOUT_SECONDS,
)
from crawler.web.robots import says_nofollow
from crawler.web.transport import FetchError, HttpReply, Transport, redirect_target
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
        credentials: Credentials | None = None,
    ) -> None:
        """Without `credentials`, it neither sends nor keeps a cookie."""
        self._credentials = credentials
        self._delay = delay
        self._timeout = timeout
        self._policy = policy or AddressPolicy()
        self._visits = visits or Visits()
        self._resolver = resolver
        self._backlog = 0
        self._pdfs = PdfDownloads(lambda: self._backlog)

    async def __aenter__(self) -> Self:
        self._transport = Transport(self._policy, self._timeout, self._resolver, self._credentials)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.close()

    async def fetch_page(self, url: str) -> Page:
        """Fetch a URL that the user gave, which may so be on a private host. The page has the final URL.

        It may be HTML, a PDF or plain text.
        """
        target = normalize_url(url)
        if target is None:
            raise FetchError(without_login(url), "it is not an HTTP or HTTPS URL")
        self._policy.name(target)
        if self._credentials:
            self._credentials.learn_password(target)
        return await self._fetch(target, lambda _: True, documents=True)

    async def fetch_link(self, url: str, in_scope: Callable[[str], bool] = lambda _: True) -> Page:
        """Fetch a normalised URL that a page gave, if it is HTML. Each redirect must be `in_scope`."""
        return await self._fetch(url, in_scope, documents=False)

    async def robots_allow(self, url: str) -> bool:
        return (await self._visits.robots_for(url, self._transport.get)).rules.allows(url)

    async def _fetch(self, url: str, in_scope: Callable[[str], bool], *, documents: bool) -> Page:
        target, address = url, as_linked(url)
        try:
            for _ in range(MAX_REDIRECTS + 1):
                if not in_scope(target):
                    raise FetchError(target, "it leads to another site")
                if target != url and url_acts(target):
                    raise FetchError(target, "it redirects to a URL that would do something, such as log out")
                await self._wait_for_permission(address)
                deadline = asyncio.timeout(self._timeout or None)
                async with self._transport.get(address, deadline=deadline) as reply:
                    if reply.status in REDIRECTS:
                        address = as_given(target := redirect_target(target, reply))
                        continue
                    body = await self._body(target, reply, deadline, documents=documents)
                page = await self._page(str(target), reply, body)
                if (forward := forward_of(page, reply.headers.get("refresh"))) is None:
                    return page
                address = as_given(target := forward)
        except FetchError as error:
            raise FetchError(url, error.reason) from None
        raise FetchError(url, "it redirects too many times")

    async def _wait_for_permission(self, url: str) -> None:
        await self._visits.check_allowed(url, self._transport.get)
        wait = self._visits.seconds_until_turn(url)
        if wait > max(_LONGEST_WAIT_SECONDS, self._delay):
            raise FetchError(url, f"the site's robots.txt asks for a wait of {wait:.0f} more seconds")
        await self._visits.wait_for_turn(url, self._delay)

    async def _body(self, url: str, reply: HttpReply, deadline: asyncio.Timeout, *, documents: bool) -> bytes:
        if not 200 <= reply.status < 300:
            raise FetchError(url, f"the site answered HTTP {reply.status}")
        start, form = await read_start(reply, url, documents=documents, feeds=documents)
        if form is None:
            other = why_no_page(reply.media_type) if documents else f"but {reply.media_type[:80] or 'a file'}"
            raise FetchError(url, f"it is not an HTML page {other}")
        if form == "pdf":
            if pdf := await self._pdfs.read(reply, start, MAX_PDF_BYTES, deadline):
                return pdf
            raise FetchError(url, too_large().rstrip(".") if start else "the reply is empty")
        body = start + await reply.read(MAX_REPLY_BYTES + 1 - len(start))
        if len(body) > MAX_REPLY_BYTES:
            raise FetchError(url, f"it is larger than {MAX_REPLY_BYTES >> 20} MiB")
        return body

    async def _page(self, url: str, reply: HttpReply, body: bytes) -> Page:
        self._backlog += len(body)
        try:
            page = await asyncio.to_thread(read_page, body, reply.headers.get("content-type"), url)
        except PageRefusedError as error:
            raise FetchError(url, str(error).rstrip(".")) from None
        except asyncio.CancelledError:
            abandon_pdf(body)
            raise
        finally:
            self._backlog -= len(body)
        if says_nofollow(reply.headers.get("x-robots-tag", "")):
            return replace(page, nofollow=True)
        return page
