"""The default download handler, which uses the same transport as every other fetch.

So it connects to the very address that was checked, and trusts the system's certificate authorities.
It decompresses as it reads, and so can drop a reply that is not HTML after its first bytes.
"""

import sys
import time

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Headers, HtmlResponse, Response

from crawler.components import spider_of
from crawler.web.limits import MAX_ROBOTS_BYTES, MAX_SITEMAP_BYTES
from crawler.web.transport import Transport, read_start_of_html, read_up_to

TRUNCATED = "truncated"
"""The flag of a response whose body was read only as far as its task needs."""


class HttpHandler(BaseDownloadHandler):
    _transport: Transport | None = None

    async def download_request(self, request: Request) -> Response:
        # Not sooner, as it needs the running loop. It has no time limit, as each request brings its own.
        self._transport = self._transport or Transport(spider_of(self.crawler).addresses, 0, None)
        started_at = time.monotonic()
        async with self._transport.get(request.url, headers_of(request), request.meta.get("proxy")) as reply:
            request.meta["download_latency"] = time.monotonic() - started_at
            body, is_page = await _read(request, reply)
            flags = [] if is_page or reply.content.at_eof() else [TRUNCATED]
        headers = Headers()
        for name, value in reply.raw_headers:
            if name.lower() != b"content-encoding":  # The body is decompressed.
                headers.appendlist(name, value)
        kind = HtmlResponse if is_page else Response
        return kind(request.url, reply.status, headers, body, flags, request)

    async def close(self) -> None:
        if self._transport:
            await self._transport.close()


def headers_of(request: Request) -> dict[str, str]:
    return {name.decode(): b", ".join(values).decode() for name, values in request.headers.items()}


async def _read(request: Request, reply: aiohttp.ClientResponse) -> tuple[bytes, bool]:
    """The body, and whether it is a page. One byte more than the size limit shows that it is too large."""
    task, most = request.meta.get("task"), (request.meta.get("download_maxsize") or sys.maxsize) + 1
    if task and task.robots_of:
        return await read_up_to(reply, MAX_ROBOTS_BYTES + 1), False
    if task and task.is_sitemap:
        return await read_up_to(reply, min(most, MAX_SITEMAP_BYTES + 1) if reply.status < 300 else 0), False
    body, is_page = await read_start_of_html(reply)
    # A request without a task is that of a user's middleware or pipeline, which wants the whole reply.
    if task and not (is_page and 200 <= reply.status < 300):
        return body[: most - 1], False
    return body + await read_up_to(reply, most - len(body)), is_page
