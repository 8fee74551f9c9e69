"""One page in the browser: its requests are answered from outside, until its text stands still."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from playwright.async_api import BrowserContext, Error, Page, Route

from crawler.rendering.resources import Resource

_SECONDS_BETWEEN_LOOKS = 0.1
_STILL_SECONDS = 0.5
_STILL_SECONDS_IF_SHORT = 2.0
_SHORT_TEXT = 400
_FETCHED_KINDS = ("script", "xhr", "fetch")
_TEXT_LENGTH = "document.body?.innerText.length ?? 0"
_MARKUP = "most => { const all = document.documentElement.outerHTML; return all.length > most ? null : all }"
_NO_WEBRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection"


@dataclass(frozen=True)
class Job:
    url: str
    html: str
    user_agent: str
    seconds: float
    max_length: int
    fetch: Callable[[str, Mapping[str, str], bool], Awaitable[Resource | None]]
    """Takes a URL, the request's headers, and whether it is for a script."""


class Tab:
    def __init__(self, context: BrowserContext, job: Job) -> None:
        self._context = context
        self._job = job
        self._is_served = False
        self._asked: set[str] = set()
        self._waiting = 0
        self._changed_at = monotonic()

    async def markup(self) -> str | None:
        """The document once it is still, or as it stands when the time is up. None if it is too large."""
        await self._context.add_init_script(_NO_WEBRTC)
        await self._context.route("**/*", self._answer)
        page = await self._context.new_page()
        with suppress(TimeoutError):
            async with asyncio.timeout(self._job.seconds):
                await page.goto(self._job.url, wait_until="commit", timeout=0)
                await self._until_still(page)
        markup = await page.evaluate(_MARKUP, self._job.max_length)
        return f"<!doctype html>{markup}" if isinstance(markup, str) else None

    async def _until_still(self, page: Page) -> None:
        length, quiet_looks = 0, 0
        # Looks are counted, not seconds, so that a busy machine does not pass for a finished page.
        while quiet_looks * _SECONDS_BETWEEN_LOOKS < (
            _STILL_SECONDS if length > _SHORT_TEXT else _STILL_SECONDS_IF_SHORT
        ):
            looked_at = monotonic()
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            before, length = length, int(await page.evaluate(_TEXT_LENGTH))
            is_quiet = length == before and not self._waiting and self._changed_at < looked_at
            quiet_looks = quiet_looks + 1 if is_quiet else 0

    async def _answer(self, route: Route) -> None:
        request = route.request
        with suppress(Error):  # The tab may be closed by now.
            if request.resource_type == "document" and not self._is_served:
                self._is_served = True
                await route.fulfill(content_type="text/html; charset=utf-8", body=self._job.html)
            elif request.resource_type == "stylesheet":
                # Styles add no text, but many apps stop if one fails to load.
                await route.fulfill(content_type="text/css", body="")
            elif resource := await self._fetch(route):
                await route.fulfill(
                    status=resource.status, content_type=resource.content_type, body=resource.body
                )
            else:
                await route.abort("aborted")  # With any other code, an error page would replace the page.

    async def _fetch(self, route: Route) -> Resource | None:
        request = route.request
        if request.method != "GET" or request.resource_type not in _FETCHED_KINDS:
            return None
        is_new = request.url not in self._asked  # Polling does not keep the page open.
        self._asked.add(request.url)
        self._waiting += is_new
        try:
            return await self._job.fetch(request.url, request.headers, request.resource_type == "script")
        finally:
            self._waiting -= is_new
            if is_new:
                self._changed_at = monotonic()
