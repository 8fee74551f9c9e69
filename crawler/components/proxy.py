"""Gives the user's own download handler the proxy that ours would take."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from crawler.components import OWN_HANDLERS
from crawler.web.proxies import proxy_for

_WHOLE_PROXY = "skimhound_proxy"


class ProxyMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._own_schemes = set(crawler.settings.getdict(OWN_HANDLERS))
        self._scrapys = HttpProxyMiddleware(crawler.settings["HTTPPROXY_AUTH_ENCODING"])

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        meta = request.meta
        if urlparse_cached(request).scheme in self._own_schemes:
            meta["proxy"] = meta[_WHOLE_PROXY] = meta.get("proxy") or proxy_for(request.url)
            self._scrapys.process_request(request)  # It moves the password to a header.

    def process_response(self, request: Request, response: Response) -> Response:
        """The header must reach neither the cache's files nor, through the browser, the site."""
        if _WHOLE_PROXY in request.meta:
            request.meta["proxy"] = request.meta.pop(_WHOLE_PROXY)
            request.headers.pop("Proxy-Authorization", None)
        return response
