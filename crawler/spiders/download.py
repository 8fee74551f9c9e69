"""Scrapy's requests go through the same transport as every other fetch.

So addresses are checked as they are resolved, certificates against the system's roots, proxy variables
leave loopback alone, and a reply that is not HTML is dropped after its headers.
"""

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from typing import TYPE_CHECKING, Any

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, HtmlResponse, Response

from classifier.urls import origin_of
from crawler.steps.messages import Reply, Task
from crawler.web.limits import MAX_ROBOTS_BYTES, MAX_SITEMAP_BYTES
from crawler.web.transport import FetchError, Transport, read_start_of_html, read_up_to
from storage.crawling.cache import Cache

if TYPE_CHECKING:
    from crawler.rendering.renderer import Renderer

_SECONDS_TO_NOTICE_A_STOP = 0.5
_KEPT_HEADERS = ("content-type", "date", "location", "etag", "last-modified", "retry-after", "x-robots-tag")


class GuardedDownloadHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE") or sys.maxsize
        self._transport: Transport | None = None
        self._renderer: Renderer | None = None
        self._shared_robots: Cache[str, float] = Cache()
        """By origin: when the robots.txt that the renderer was given expires."""
        self._deadlines: set[asyncio.Timeout] = set()
        self._watcher: asyncio.Task[None] | None = None

    async def download_request(self, request: Request) -> Response:
        transport = self._transport or self._open()
        headers = {name.decode(): b", ".join(values).decode() for name, values in request.headers.items()}
        try:
            async with self._until_stopped():
                await self._share_robots(request.meta.get("task"))
                async with self._turn(request.url):
                    response = await self._download(transport, request, headers)
                if self._renderer and "task" in request.meta:
                    response = await _rendered(self._renderer, request, headers, response)
        except TimeoutError:
            raise FetchError(request.url, "the site took too long to answer", may_pass=True) from None
        return response

    async def close(self) -> None:
        if self._renderer:
            await self._renderer.close()
        if self._transport and self._watcher:
            self._watcher.cancel()
            await self._transport.close()

    def _open(self) -> Transport:
        spider: Any = self.crawler.spider
        plan, addresses = spider.run.plan, spider.run.crawl.bounds.addresses
        if plan.render:
            from crawler.rendering.renderer import Renderer  # It needs the extra.

            seconds = self.crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
            self._renderer = Renderer(plan, addresses, seconds, self._max_bytes)
        # No time limit there, as each request brings its own.
        self._transport = Transport(addresses, 0, None)
        self._watcher = asyncio.create_task(self._cut_short_on_stop())
        return self._transport

    async def _share_robots(self, task: Task | None) -> None:
        if self._renderer and task and task.robots:
            origin, (status, body, expires_at) = origin_of(task.url), task.robots
            if self._shared_robots.get(origin) != expires_at:
                await self._renderer.share_robots(origin, status, body)
                self._shared_robots[origin] = expires_at

    def _turn(self, url: str) -> AbstractAsyncContextManager[None]:
        """The frontier spaces the crawl's requests, but it does not know of the browser's."""
        return self._renderer.turns.take(url) if self._renderer else nullcontext()

    async def _download(self, transport: Transport, request: Request, headers: dict[str, str]) -> Response:
        started_at = time.monotonic()
        async with (
            asyncio.timeout(request.meta.get("download_timeout") or None),
            transport.get(request.url, headers, request.meta.get("proxy")) as reply,
        ):
            request.meta["download_latency"] = time.monotonic() - started_at
            body, is_page = await self._read(request, reply)
        if self._renderer:
            self._renderer.turns.heed(request.url, reply)
        received = Headers()
        for name, value in reply.raw_headers:
            if name.lower() != b"content-encoding":  # The body is decompressed.
                received.appendlist(name, value)
        kind = HtmlResponse if is_page else Response
        return kind(request.url, status=reply.status, headers=received, body=body, request=request)

    @asynccontextmanager
    async def _until_stopped(self) -> AsyncIterator[None]:
        async with asyncio.timeout(None) as deadline:
            self._deadlines.add(deadline)
            try:
                yield
            finally:
                self._deadlines.discard(deadline)

    async def _cut_short_on_stop(self) -> None:
        """After Ctrl-C Scrapy waits for every open request, and sends no signal until they have ended."""
        while True:
            await asyncio.sleep(_SECONDS_TO_NOTICE_A_STOP)
            if not self.crawler.engine.running:
                for deadline in self._deadlines:
                    if not deadline.expired():
                        deadline.reschedule(0)

    async def _read(self, request: Request, reply: aiohttp.ClientResponse) -> tuple[bytes, bool]:
        task = request.meta.get("task")
        if task and task.robots_of:
            return await read_up_to(reply, MAX_ROBOTS_BYTES + 1), False
        if task and task.is_sitemap:
            return await read_up_to(reply, MAX_SITEMAP_BYTES + 1 if reply.status < 300 else 0), False
        body, is_page = await read_start_of_html(reply)
        # A request without a task is that of a user's middleware or pipeline, which wants the whole reply.
        if task and not (is_page and 200 <= reply.status < 300):
            return body, False
        body += await read_up_to(reply, self._max_bytes + 1 - len(body))
        if len(body) > self._max_bytes:
            raise FetchError(request.url, f"the reply is larger than {self._max_bytes:,} bytes")
        return body, is_page


async def _rendered(
    renderer: "Renderer", request: Request, headers: dict[str, str], response: Response
) -> Response:
    """The response as a browser shows it, if it is an empty script shell."""
    if not (isinstance(response, HtmlResponse) and 200 <= response.status < 300):
        return response
    content_type = reply_of_response(response).headers.get("content-type")
    # The conditions are about the page, and not about its scripts.
    headers = {name: value for name, value in headers.items() if not name.startswith("If-")}
    body = await renderer.render(request.url, response.body, content_type, headers, request.meta.get("proxy"))
    if body is None:
        return response
    received = response.headers.copy()
    received["Content-Type"] = "text/html; charset=utf-8"
    for name in ("Content-Length", "ETag", "Last-Modified"):  # They tell of the shell alone.
        received.pop(name, None)
    return response.replace(body=body, headers=received, encoding="utf-8", flags=["rendered"])


def reply_of_response(response: Response) -> Reply:
    headers = {}
    for name in _KEPT_HEADERS:
        if values := response.headers.getlist(name):
            value = b", ".join(values) if name == "x-robots-tag" else values[0]
            headers[name] = value.decode("utf-8", errors="replace")
    return Reply(response.status, headers, response.body)


def reply_of_failure(error: BaseException) -> Reply:
    if isinstance(error, FetchError):
        return Reply(error=error.reason, error_may_pass=error.may_pass)
    if isinstance(error, asyncio.CancelledError):
        return Reply(error="the request was cut short", error_may_pass=True)
    # Only the name: the message of an unknown exception may hold a proxy's password.
    return Reply(error=f"the request failed in Scrapy ({type(error).__name__})")
