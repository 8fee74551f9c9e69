"""The middleware that opens empty script shells in a browser. It needs the `render` extra."""

import asyncio
import logging
import re
import sys
from collections.abc import Mapping
from time import monotonic
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from classifier.abstention.walls import is_script_shell
from classifier.formats.reading import format_of
from classifier.html.decoding import decode_html
from classifier.html.forwarding import forward_of
from classifier.html.parsing import parse_html
from classifier.urls import origin_of
from crawler.components import spider_of
from crawler.components.cache import UNRENDERED
from crawler.components.handler import TURN, WAS_SENT
from crawler.components.http import headers_of, raw_headers_of
from crawler.components.shutdown import until_stopped
from crawler.rendering.browser import Browser, Job, run_on
from crawler.rendering.installation import find_browser
from crawler.rendering.resources import REQUESTS_AT_ONCE, Resource, Resources, ScriptCache, Shared, Throttle
from crawler.web.headers import kept_headers
from crawler.web.identity import USER_AGENT
from crawler.web.limits import REPLY_TIMEOUT_SECONDS
from crawler.web.visits import Visits

logger = logging.getLogger("crawler.rendering")

_TABS = 2
_DELAYS_IN_TIME_LIMIT = 30
_MOST_SECONDS_FOR_DELAYS = 120


class Rendering:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        spider, settings, visits = spider_of(crawler), crawler.settings, Visits()
        self._least_delay = spider.plan.delay
        self._slot_settings = settings.getdict("DOWNLOAD_SLOTS")
        concurrency = min(
            settings.getint("CONCURRENT_REQUESTS"),
            settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
            *(slot.get("concurrency", REQUESTS_AT_ONCE) for slot in self._slot_settings.values()),
        )
        self._throttle = Throttle(visits, self._delay, is_serial=concurrency < REQUESTS_AT_ONCE)
        self._shared = Shared(
            spider.addresses,
            [re.compile(pattern) for pattern in spider.plan.exclude if pattern],
            visits,
            self._throttle,
            ScriptCache(),
            settings.getfloat("DOWNLOAD_TIMEOUT") or REPLY_TIMEOUT_SECONDS,
            settings.getint("DOWNLOAD_MAXSIZE") or sys.maxsize,
            spider.credentials,
        )
        self._tabs = asyncio.Semaphore(_TABS)
        self._browser: Browser | None = None
        crawler.signals.connect(self._close, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        # The frontier spaces the crawl's requests, but it does not know of the browser's.
        request.meta[TURN] = self._throttle.turn
        if (task := request.meta.get("task")) and task.robots:
            origin, (status, body, _) = origin_of(task.url), task.robots
            # The crawl's copy of robots.txt spares the host a second request.
            known = self._shared.visits.robots.fresh(origin, monotonic())
            if status in (200, 404, 410) and (known is None or known.failure):
                await self._shared.visits.learn(origin, status, body)

    async def process_response(self, request: Request, response: Response) -> Response:
        if "cached" in response.flags and WAS_SENT not in request.meta:
            return response
        received = kept_headers(raw_headers_of(response))
        self._throttle.heed(request.url, response.status, received)
        task = request.meta.get("task")
        if not task or task.robots_of or task.is_sitemap or not 200 <= response.status < 300:
            return response
        html = _shell(request.url, response.body, received)
        if html is None:
            return response
        async with until_stopped(self._crawler):
            body = await self._render(request.url, html, headers_of(request), request.meta.get("proxy"))
        if body is None:
            return response.replace(flags=[*response.flags, UNRENDERED])
        headers = response.headers.copy()
        headers["Content-Type"] = "text/html; charset=utf-8"
        for name in ("Content-Length", "ETag", "Last-Modified"):  # They tell of the shell alone.
            headers.pop(name, None)
        return response.replace(
            cls=HtmlResponse, body=body, headers=headers, encoding="utf-8", flags=["rendered"]
        )

    def _delay(self, url: str) -> float:
        """Scrapy's slot for the host has the delay of AutoThrottle."""
        host = urlsplit(url).hostname or ""
        slot = self._crawler.engine.downloader.slots.get(host)
        own: float = slot.delay if slot else self._slot_settings.get(host, {}).get("delay", 0)
        return max(self._least_delay, own)

    async def _render(
        self, url: str, html: str, headers: Mapping[str, str], proxy: str | None
    ) -> bytes | None:
        """The page in UTF-8 after its scripts have run, or None if rendering fails."""
        try:
            async with self._tabs:
                markup = await self._markup(url, html, headers, proxy)
        except Exception as error:
            cause = "it took too long" if isinstance(error, TimeoutError) else str(error).partition("\n")[0]
            logger.warning("Cannot render %s: %a", url, cause[:200])  # A script can word the error.
            return None
        rendered = (markup or "").encode("utf-8", "replace")
        return rendered if 0 < len(rendered) <= self._shared.max_bytes else None

    async def _close(self) -> None:
        if browser := self._browser:
            self._browser = None
            await browser.close()

    async def _markup(self, url: str, html: str, headers: Mapping[str, str], proxy: str | None) -> str | None:
        self._browser = self._browser or Browser(find_browser())
        resources = Resources(self._shared, url, headers, proxy)
        loop = asyncio.get_running_loop()

        async def fetch(target: str, own_headers: Mapping[str, str], is_script: bool) -> Resource | None:
            return await run_on(loop, resources.get(target, own_headers, is_script))

        delays = min(_DELAYS_IN_TIME_LIMIT * self._throttle.delay(url), _MOST_SECONDS_FOR_DELAYS)
        user_agent = headers.get("User-Agent", USER_AGENT)
        job = Job(url, html, user_agent, self._shared.seconds + delays, self._shared.max_bytes, fetch)
        try:
            return await self._browser.markup(job)
        finally:
            await resources.close()


def _shell(url: str, body: bytes, headers: Mapping[str, str]) -> str | None:
    if format_of(body, content_type := headers.get("content-type")) != "html":
        return None
    try:
        html = decode_html(body, content_type)
        if "<script" not in html.lower() or not is_script_shell(page := parse_html(html, url)):
            return None
        # A browser with scripts stays where one without them is sent away.
        return None if forward_of(page, headers.get("refresh")) and "<noscript" not in html.lower() else html
    except Exception:
        return None  # The crawl meets the same fault when it reads the page, and records it.
