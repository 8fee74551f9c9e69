"""Decompresses what the download handler has not, and holds every reply to its size limit."""

import sys
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes
from scrapy.utils.httpobj import urlparse_cached

from classifier.formats.codings import BrokenStreamError, decoded
from classifier.formats.pdf import MAX_PDF_BYTES
from classifier.formats.reading import SNIFFED_BYTES
from classifier.formats.sitemaps import MAX_SITEMAP_BYTES, lists_pages
from classifier.urls import looks_like_pdf
from crawler.components import OWN_HANDLERS
from crawler.web.limits import MAX_REPLY_BYTES, MAX_ROBOTS_BYTES
from crawler.web.transport import FetchError

_OUR_LIMIT = "skimhound_maxsize"


class Decompression:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._own_schemes = set(crawler.settings.getdict(OWN_HANDLERS))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        set_size_limit(request, self._crawler)
        if urlparse_cached(request).scheme in self._own_schemes:
            request.headers.setdefault("Accept-Encoding", "gzip, deflate, br, zstd")

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if codings := response.headers.getlist(b"Content-Encoding"):
            response = self._decoded(request, response, [each.decode("latin-1") for each in codings])
        if 0 < set_size_limit(request, self._crawler, response.body) < len(response.body):
            raise too_large(request)
        return response

    def _decoded(self, request: Request, response: Response, codings: list[str]) -> Response:
        limit = set_size_limit(request, self._crawler) or sys.maxsize
        try:
            body = b"".join(decoded(response.body, codings, limit + 1))
        except BrokenStreamError:
            raise FetchError(request.url, "the reply was broken or cut short", may_pass=True) from None
        if len(body) > limit:
            raise too_large(request)
        headers = response.headers.copy()
        del headers[b"Content-Encoding"]
        kind = responsetypes.from_args(headers=headers, url=response.url, body=body)
        return kind(
            response.url,
            response.status,
            headers,
            body,
            response.flags,
            request,
            ip_address=response.ip_address,
        )


def set_size_limit(request: Request, crawler: Crawler, body: bytes | None = None) -> int:
    """Gives the limit that holds. One that a middleware of the user's has set stays."""
    meta = request.meta
    if meta.get("download_maxsize") in (None, meta.get(_OUR_LIMIT)):
        limit = size_limit(request, crawler.settings.getint("DOWNLOAD_MAXSIZE"), body)
        meta["download_maxsize"] = meta[_OUR_LIMIT] = limit
    return int(meta["download_maxsize"])


def size_limit(request: Request, max_bytes: int, body: bytes | None = None) -> int:
    """0 is no limit. The readers of robots.txt and sitemaps need one byte to see that a file goes on.

    A PDF is known by the start of its `body`, and until there is one by its URL.
    """
    task = request.meta.get("task")
    if task and task.robots_of:
        return max(max_bytes, MAX_ROBOTS_BYTES + 1)
    if not task or 0 < max_bytes < MAX_REPLY_BYTES:
        return max_bytes
    if task.is_sitemap or (body and len(body) >= SNIFFED_BYTES and lists_pages(body[:SNIFFED_BYTES])):
        return MAX_SITEMAP_BYTES + 1
    is_pdf = looks_like_pdf(request.url) if body is None else b"%PDF-" in body[:SNIFFED_BYTES]
    return MAX_PDF_BYTES if task.reads_documents and is_pdf else max_bytes


def too_large(request: Request) -> FetchError:
    return FetchError(request.url, f"the reply is larger than {request.meta['download_maxsize']:,} bytes")
