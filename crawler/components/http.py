"""The default download handler, which uses the same transport as every other fetch.

So it connects to the very address that was checked, and trusts the system's certificate authorities.
It decompresses as it reads, and so can drop a reply that is no page after its first bytes.
"""

import sys
import time

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, HtmlResponse, Response

from classifier.formats.pdf import too_large
from classifier.formats.sitemaps import MAX_SITEMAP_BYTES
from crawler.components import spider_of
from crawler.components.decompression import set_size_limit
from crawler.web.bodies import PdfDownloads, read_start
from crawler.web.limits import MAX_ROBOTS_BYTES
from crawler.web.transport import HttpReply, Transport

TRUNCATED = "truncated"
"""The flag of a response whose body was read only as far as its task needs."""
REFUSAL = "skimhound_refusal"
"""The meta key of the reason why a PDF was not downloaded to its end."""
DEADLINE = "skimhound_deadline"
"""The meta key of the request's time limit, which a PDF moves as it arrives."""


class HttpHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._transport: Transport | None = None
        self._pdfs = PdfDownloads(lambda: spider_of(crawler).backlog)

    async def download_request(self, request: Request) -> Response:
        # Not sooner, as it needs the running loop. It has no time limit, as each request brings its own.
        self._transport = self._transport or Transport(spider_of(self.crawler).addresses, 0, None)
        started_at = time.monotonic()
        async with self._transport.get(request.url, headers_of(request), request.meta.get("proxy")) as reply:
            request.meta["download_latency"] = time.monotonic() - started_at
            body, is_html = await self._read(request, reply)
            flags = [] if is_html or reply.is_at_end else [TRUNCATED]
        headers = Headers()
        for name, value in reply.raw_headers:
            if name.lower() != b"content-encoding":  # The body is decompressed.
                headers.appendlist(name, value)
        kind = HtmlResponse if is_html else Response
        return kind(request.url, reply.status, headers, body, flags, request)

    async def close(self) -> None:
        if self._transport:
            await self._transport.close()

    async def _read(self, request: Request, reply: HttpReply) -> tuple[bytes, bool]:
        """The body, and whether it is HTML. One byte more than the size limit shows that it is too large."""
        meta = request.meta
        task, most = meta.get("task"), (meta.get("download_maxsize") or sys.maxsize) + 1
        if task and task.robots_of:
            return await reply.read(MAX_ROBOTS_BYTES + 1), False
        if task and task.is_sitemap:
            wanted = min(most, MAX_SITEMAP_BYTES + 1) if reply.status < 300 else 0
            return await reply.read(wanted), False
        is_success = 200 <= reply.status < 300
        start, form = await read_start(
            reply, request.url, documents=bool(task and task.reads_documents), feeds=True
        )
        limit = set_size_limit(request, self.crawler, start) or sys.maxsize
        # A request without a task is that of a user's middleware or pipeline, which wants the whole reply.
        if task and not (form and is_success):
            return start[:limit], False
        if form != "pdf":
            return start + await reply.read(limit + 1 - len(start)), form == "html"
        if (body := await self._pdfs.read(reply, start, limit, meta[DEADLINE])) is None:
            meta[REFUSAL] = too_large(limit)
        return body or start[:limit], False


def headers_of(request: Request) -> dict[str, str]:
    return {name.decode(): b", ".join(values).decode() for name, values in request.headers.items()}


def raw_headers_of(response: Response) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, values in response.headers.items() for value in values]
