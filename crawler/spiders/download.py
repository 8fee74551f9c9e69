"""Scrapy's requests go through the same transport as every other fetch.

So addresses are checked as they are resolved, certificates against the system's roots, proxy variables
leave loopback alone, and a reply that is not HTML is dropped after its first bytes.
"""

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, HtmlResponse, Response

from classifier.html.decoding import is_html
from crawler.steps.messages import Reply
from crawler.web.limits import MAX_ROBOTS_BYTES
from crawler.web.transport import FetchError, Transport, read_up_to

_SNIFFED_BYTES = 1024
_SECONDS_TO_NOTICE_A_STOP = 0.5
_KEPT_HEADERS = ("content-type", "location", "etag", "last-modified", "retry-after", "x-robots-tag")


class GuardedDownloadHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE") or sys.maxsize
        self._transport: Transport | None = None
        self._deadlines: set[asyncio.Timeout] = set()
        self._watcher: asyncio.Task[None] | None = None

    async def download_request(self, request: Request) -> Response:
        if self._transport is None:
            spider: Any = self.crawler.spider
            # No time limit there, as each request brings its own.
            self._transport = Transport(spider.run.crawl.bounds.addresses, 0, None)
            self._watcher = asyncio.create_task(self._cut_short_on_stop())
        headers = {name.decode(): b", ".join(values).decode() for name, values in request.headers.items()}
        started_at = time.monotonic()
        try:
            async with (
                self._deadline(request.meta.get("download_timeout") or None),
                self._transport.get(request.url, headers, request.meta.get("proxy")) as reply,
            ):
                request.meta["download_latency"] = time.monotonic() - started_at
                body, is_page = await self._read(request, reply)
        except TimeoutError:
            raise FetchError(request.url, "the site took too long to answer", may_pass=True) from None
        received = Headers()
        for name, value in reply.raw_headers:
            if name.lower() != b"content-encoding":  # The body is decompressed.
                received.appendlist(name, value)
        kind = HtmlResponse if is_page else Response
        return kind(request.url, status=reply.status, headers=received, body=body, request=request)

    async def close(self) -> None:
        if self._transport and self._watcher:
            self._watcher.cancel()
            await self._transport.close()

    @asynccontextmanager
    async def _deadline(self, seconds: float | None) -> AsyncIterator[None]:
        async with asyncio.timeout(seconds) as deadline:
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
        body = await read_up_to(reply, _SNIFFED_BYTES)
        # A request without a task is that of a user's middleware or pipeline, which wants the whole reply.
        is_page = is_html(reply.headers.get("Content-Type"), body)
        if task and not (is_page and 200 <= reply.status < 300):
            return body, False
        body += await read_up_to(reply, self._max_bytes + 1 - len(body))
        if len(body) > self._max_bytes:
            raise FetchError(request.url, f"the reply is larger than {self._max_bytes:,} bytes")
        return body, is_page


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
    # Only the name: the message of an unknown exception may hold a proxy's password.
    return Reply(error=f"the request failed in Scrapy ({type(error).__name__})")
