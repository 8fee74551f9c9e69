"""Decides which replies need the browser, and gives what it makes of them."""

import asyncio
import logging
import re
from collections.abc import Mapping

from classifier.abstention.walls import is_script_shell
from classifier.html.decoding import decode_html
from classifier.html.parsing import parse_html
from crawler.options import Plan
from crawler.rendering.browser import Browser, run_on
from crawler.rendering.installation import find_browser
from crawler.rendering.resources import Resource, Resources, Scripts, Shared
from crawler.rendering.tab import Job
from crawler.rendering.turns import Turns
from crawler.web.addresses import AddressPolicy
from crawler.web.identity import USER_AGENT
from crawler.web.limits import REPLY_TIMEOUT_SECONDS
from crawler.web.visits import Visits

logger = logging.getLogger(__name__)

_TABS = 2
_DELAYS_IN_TIME_LIMIT = 30
_MOST_SECONDS_FOR_DELAYS = 120


class Renderer:
    def __init__(self, plan: Plan, addresses: AddressPolicy, seconds: float, max_bytes: int) -> None:
        visits = Visits()
        self.turns = Turns(visits, plan.delay)
        exclude = [re.compile(pattern) for pattern in plan.exclude if pattern]
        seconds = seconds or REPLY_TIMEOUT_SECONDS
        self._shared = Shared(addresses, exclude, visits, self.turns, Scripts(), seconds, max_bytes)
        self._tabs = asyncio.Semaphore(_TABS)
        self._browser: Browser | None = None

    async def share_robots(self, origin: str, status: int, body: bytes) -> None:
        """Take a reply to the crawl's request for a robots.txt, to spare the host a second request."""
        if status in (200, 404, 410):
            await self._shared.visits.to(origin).learn_rules(status, body)

    async def render(
        self, url: str, body: bytes, content_type: str | None, headers: Mapping[str, str], proxy: str | None
    ) -> bytes | None:
        """The page in UTF-8 after its scripts have run. None if it is no shell, or if rendering fails."""
        html = _shell(url, body, content_type)
        if html is None:
            return None
        try:
            async with self._tabs:
                markup = await self._markup(url, html, headers, proxy)
        except Exception as error:
            cause = "it took too long" if isinstance(error, TimeoutError) else str(error).partition("\n")[0]
            logger.warning("Cannot render %s: %a", url, cause[:200])  # A script can word the error.
            return None
        rendered = (markup or "").encode("utf-8", "replace")
        return rendered if 0 < len(rendered) <= self._shared.max_bytes else None

    async def close(self) -> None:
        if browser := self._browser:
            self._browser = None
            await browser.close()

    async def _markup(self, url: str, html: str, headers: Mapping[str, str], proxy: str | None) -> str | None:
        self._browser = self._browser or Browser(find_browser())
        resources = Resources(self._shared, url, headers, proxy)
        loop = asyncio.get_running_loop()

        async def fetch(target: str, own_headers: Mapping[str, str], is_script: bool) -> Resource | None:
            return await run_on(loop, resources.get(target, own_headers, is_script))

        delays = min(_DELAYS_IN_TIME_LIMIT * self.turns.delay(url), _MOST_SECONDS_FOR_DELAYS)
        user_agent = headers.get("User-Agent", USER_AGENT)
        job = Job(url, html, user_agent, self._shared.seconds + delays, self._shared.max_bytes, fetch)
        try:
            return await self._browser.markup(job)
        finally:
            await resources.close()


def _shell(url: str, body: bytes, content_type: str | None) -> str | None:
    try:
        html = decode_html(body, content_type)
        return html if "<script" in html.lower() and is_script_shell(parse_html(html, url)) else None
    except Exception:
        return None  # The crawl meets the same fault when it reads the page, and records it.
