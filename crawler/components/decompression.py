"""Decompresses what the download handler has not, and holds every reply to its size limit."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from crawler.components import OWN_HANDLERS
from crawler.web.limits import MAX_REPLY_BYTES, MAX_ROBOTS_BYTES, MAX_SITEMAP_BYTES
from crawler.web.transport import FetchError


class Decompression:
    def __init__(self, crawler: Crawler) -> None:
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._own_schemes = set(crawler.settings.getdict(OWN_HANDLERS))
        self._scrapys = HttpCompressionMiddleware(crawler=crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        request.meta.setdefault("download_maxsize", size_limit(request, self._max_bytes))
        if urlparse_cached(request).scheme in self._own_schemes:
            self._scrapys.process_request(request)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        limit = request.meta.setdefault("download_maxsize", size_limit(request, self._max_bytes))
        if 0 < limit < len(response.body):
            raise too_large(request)
        if b"Content-Encoding" not in response.headers or not response.body:
            return response
        try:
            return self._scrapys.process_response(request, response)
        except IgnoreRequest:
            raise too_large(request) from None
        except Exception:  # Each codec has an exception of its own.
            raise FetchError(request.url, "the reply was broken or cut short", may_pass=True) from None


def size_limit(request: Request, max_bytes: int) -> int:
    """0 is no limit. The readers of robots.txt and sitemaps need one byte to see that a file goes on."""
    task = request.meta.get("task")
    if task and task.robots_of:
        return max(max_bytes, MAX_ROBOTS_BYTES + 1)
    if task and task.is_sitemap and not 0 < max_bytes < MAX_REPLY_BYTES:
        return MAX_SITEMAP_BYTES + 1
    return max_bytes


def too_large(request: Request) -> FetchError:
    return FetchError(request.url, f"the reply is larger than {request.meta['download_maxsize']:,} bytes")
