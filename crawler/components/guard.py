"""The address guard: the last middleware before the download handler, whichever that is."""

import asyncio
import socket
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from classifier.urls import normalize_url
from crawler.components import OWN_HANDLERS, spider_of
from crawler.components.shutdown import until_stopped
from crawler.web.addresses import AddressRefusedError
from crawler.web.dns import Resolver
from crawler.web.transport import PRIVATE, FetchError

_CACHING_RESOLVER = "scrapy.resolver.CachingThreadedResolver"


class AddressGuard:
    """Our handler checks a name as it connects. For the user's, the name is checked before and after."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._addresses = spider_of(crawler).addresses
        settings = crawler.settings
        self._own_schemes = set(settings.getdict(OWN_HANDLERS))
        resolvers = {settings["TWISTED_DNS_RESOLVER"], settings["DNS_RESOLVER"] or _CACHING_RESOLVER}
        self._can_pin = settings.getbool("TWISTED_REACTOR_ENABLED") and resolvers == {_CACHING_RESOLVER}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        parts = urlparse_cached(request)
        if parts.scheme not in ("http", "https"):
            raise FetchError(request.url, "it is not an HTTP or HTTPS URL")
        if not self._addresses.allows_url(request.url):
            raise FetchError(request.url, PRIVATE)
        if parts.scheme in self._own_schemes:
            found = await self._resolve(request)
            self._vet(request, found)
            if self._can_pin and (pinned := next((each for each in found if ":" not in each), None)):
                from scrapy.resolver import dnscache

                dnscache[parts.hostname or ""] = pinned  # Twisted's handlers look here first.

    def process_response(self, request: Request, response: Response) -> Response:
        if urlparse_cached(request).scheme not in self._own_schemes or "cached" in response.flags:
            return response
        if "task" in request.meta and normalize_url(response.url) != normalize_url(request.url):
            # The handler followed a redirect, whose target has passed none of the crawl's checks.
            return Response(request.url, 302, {"Location": response.url}, request=request)
        if response.ip_address and not request.meta.get("proxy"):
            self._vet(request, [str(response.ip_address)])
        return response

    async def _resolve(self, request: Request) -> list[str]:
        try:
            async with (
                until_stopped(self._crawler),
                asyncio.timeout(request.meta.get("download_timeout") or None),
            ):
                answers = await Resolver().resolve(urlparse_cached(request).hostname or "")
        except TimeoutError:
            raise FetchError(request.url, "the host name was not found", may_pass=True) from None
        except socket.gaierror:
            return []  # The handler may go through a service that has its own DNS.
        return [answer["host"] for answer in answers]

    def _vet(self, request: Request, found: list[str]) -> None:
        """All must pass, as the handler may choose any of them."""
        try:
            if not found or self._addresses.vet(urlparse_cached(request).hostname or "", found) == found:
                return
        except AddressRefusedError:
            pass
        raise FetchError(request.url, PRIVATE)
