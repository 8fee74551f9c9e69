"""Stands before the download handler, ours or the user's: it keeps the time limit, and words failures."""

import asyncio
import inspect
import time
from contextlib import nullcontext
from typing import Any, cast

from scrapy import Request, exceptions
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.misc import build_from_crawler, load_object

from classifier.errors import InputError
from crawler.components import OWN_HANDLERS, spider_of
from crawler.components.decompression import too_large
from crawler.components.http import DEADLINE, HttpHandler, headers_of, raw_headers_of
from crawler.components.shutdown import until_stopped
from crawler.web.transport import FetchError

WAS_SENT = "skimhound_was_sent"
"""The meta key of a request that reached the handler, even if the cache then answered it."""
TURN = "skimhound_turn"
"""The meta key of a function from the URL to a context, inside which the request is to be made."""

# The first match wins. An exception's own message may hold a proxy's password.
_PASSING_FAILURES = (
    ((TimeoutError, exceptions.DownloadTimeoutError), "the site took too long to answer"),
    ((exceptions.CannotResolveHostError,), "the host name was not found"),
    ((exceptions.ResponseDataLossError,), "the reply was broken or cut short"),
    ((exceptions.DownloadConnectionRefusedError, OSError), "the connection was refused or failed"),
    ((exceptions.DownloadFailedError,), "the connection failed, or the certificate cannot be verified"),
)


class DownloadHandler(BaseDownloadHandler):
    """Scrapy makes one for each scheme, so each builds only the handler of its own."""

    scheme = "http"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._handler: Any = HttpHandler(crawler)
        if own := crawler.settings.getdict(OWN_HANDLERS).get(self.scheme):
            try:
                self._handler = build_from_crawler(load_object(own), crawler)
                self._handler.download_request  # noqa: B018
            except Exception as error:
                # Scrapy would log this, and then fail every request.
                cause = str(error).rstrip(".") or type(error).__name__
                name = getattr(own, "__name__", own)
                spider_of(crawler).fail(InputError(f"The download handler {name} cannot be used: {cause}."))

    async def download_request(self, request: Request) -> Response:
        meta = request.meta
        meta[WAS_SENT] = True
        try:
            async with (
                until_stopped(self.crawler),
                meta[TURN](request.url) if TURN in meta else nullcontext(),
                asyncio.timeout(meta.get("download_timeout") or None) as deadline,
            ):
                meta[DEADLINE] = deadline
                started_at = time.monotonic()
                response = await self._signed(request)
        except FetchError as error:  # Scrapy logs it, so it must not have the URL as it was given.
            raise FetchError(request.url, error.reason, may_pass=error.may_pass) from None
        except exceptions.DownloadCancelledError:
            raise too_large(request) from None
        except Exception as error:
            for kinds, reason in _PASSING_FAILURES:
                if isinstance(error, kinds):
                    raise FetchError(request.url, reason, may_pass=True) from None
            raise
        finally:
            meta.pop(DEADLINE, None)
        meta.setdefault("download_latency", time.monotonic() - started_at)  # AutoThrottle needs it.
        return response

    async def close(self) -> None:
        if close := getattr(self._handler, "close", None):
            await ensure_awaitable(close())

    async def _signed(self, request: Request) -> Response:
        """Only a copy of the request has cookies, a login or a session's key, so no log or cache does."""
        credentials, task = spider_of(self.crawler).credentials, request.meta.get("task")
        url = task.address if task and task.address and task.url == request.url else request.url
        own = {name.title(): value for name, value in headers_of(request).items()}
        if request.cookies:  # A middleware of the user's has set them.
            own["Cookie"] = _cookie_header(request)
        headers = credentials.added_to(own, url)
        if url == request.url and headers == own and not request.cookies:
            response = await self._download(request)
        else:
            sent = request.replace(url=url, headers=headers, cookies={})
            response = await self._download(sent)
            request.meta.update(sent.meta)
            response = response.replace(
                url=request.url if response.url == url else response.url, request=request
            )
        if b"Set-Cookie" in response.headers:
            credentials.keep_cookies(url, raw_headers_of(response))
        return response

    async def _download(self, request: Request) -> Response:
        download = self._handler.download_request
        # Scrapy still takes the older form, which wants the spider and gives a Deferred.
        more = () if inspect.iscoroutinefunction(download) else (self.crawler.spider,)
        return cast(Response, await ensure_awaitable(download(request, *more)))


class HttpsDownloadHandler(DownloadHandler):
    scheme = "https"


def _cookie_header(request: Request) -> str:
    cookies = request.cookies
    pairs = (
        cookies.items() if isinstance(cookies, dict) else [(each["name"], each["value"]) for each in cookies]
    )
    return "; ".join(
        "=".join(part.decode() if isinstance(part, bytes) else str(part) for part in pair) for pair in pairs
    )
