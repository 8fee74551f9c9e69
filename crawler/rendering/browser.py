"""Chromium, started when first needed, and the tab in which it shows one page.

It is driven from a thread of its own: on Windows, Scrapy's event loop cannot start a process.
"""

import asyncio
import logging
import os
import sys
import tempfile
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from time import monotonic
from typing import Any, TypeVar

from playwright.async_api import Browser as Chromium
from playwright.async_api import BrowserContext, Error, Page, Playwright, Route, async_playwright

from crawler.rendering.resources import Resource
from storage.files.drafts import temporary_folder

logger = logging.getLogger(__name__)
T = TypeVar("T")

SECONDS_OF_GRACE = 10.0
_NO_NETWORK = (
    # This fails addresses as well as names. So whatever passes by the tab's route reaches nothing.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    # WebRTC's UDP needs no resolver. The full browser and the headless shell name this switch differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_TEMPORARY_FOLDER_VARIABLE = "TEMP" if sys.platform == "win32" else "TMPDIR"
# Chromium makes a socket 46 characters deeper, and fails if that path has over 107.
_LONGEST_FOLDER_FOR_CHROMIUM = 60
_SECONDS_BETWEEN_LOOKS = 0.1
_STILL_SECONDS = 0.5
_STILL_SECONDS_IF_SHORT = 2.0
_SHORT_TEXT = 400
_FETCHED_KINDS = ("script", "xhr", "fetch")
_TEXT_LENGTH = "document.body?.innerText.length ?? 0"
_MARKUP = "most => { const all = document.documentElement.outerHTML; return all.length > most ? null : all }"
NO_WEBRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection"


@dataclass(frozen=True)
class Job:
    url: str
    html: str
    user_agent: str
    seconds: float
    max_length: int
    fetch: Callable[[str, Mapping[str, str], bool], Awaitable[Resource | None]]
    """Takes a URL, the request's headers, and whether it is for a script."""


def new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.SelectorEventLoop()


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Await work that belongs to another thread's loop."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


@contextmanager
def _as_temporary_folder(folder: str) -> Iterator[None]:
    """For the processes that start meanwhile. Playwright takes no environment for its driver."""
    before = os.environ.get(_TEMPORARY_FOLDER_VARIABLE)
    os.environ[_TEMPORARY_FOLDER_VARIABLE] = folder
    try:
        yield
    finally:
        if before is None:
            del os.environ[_TEMPORARY_FOLDER_VARIABLE]
        else:
            os.environ[_TEMPORARY_FOLDER_VARIABLE] = before


class Browser:
    def __init__(self, path: str) -> None:
        self._path = path
        self._playwright: Playwright | None = None
        self._chromium: Chromium | None = None
        self._launch: asyncio.Task[Chromium] | None = None
        self._cleanup = ExitStack()
        self._folder = ""
        self._loop = new_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="browser", daemon=True)
        self._thread.start()

    async def markup(self, job: Job) -> str | None:
        return await run_on(self._loop, self._markup(job))

    async def close(self) -> None:
        with suppress(Exception):  # Ctrl-C may have ended it already.
            await run_on(self._loop, self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        await asyncio.to_thread(self._thread.join)
        self._loop.close()
        self._cleanup.close()

    async def _markup(self, job: Job) -> str | None:
        if self._launch is None or (self._chromium and not self._chromium.is_connected()):
            self._chromium, self._launch = None, asyncio.create_task(self._start())
        chromium = await asyncio.shield(self._launch)
        context = await chromium.new_context(
            user_agent=job.user_agent, service_workers="block", accept_downloads=False
        )
        try:
            # A script that never ends keeps the tab from answering at all.
            return await asyncio.wait_for(Tab(context, job).markup(), job.seconds + SECONDS_OF_GRACE / 2)
        finally:
            with suppress(Exception):
                await asyncio.wait_for(context.close(), SECONDS_OF_GRACE)

    async def _start(self) -> Chromium:
        if self._playwright is None:
            # Playwright removes Chromium's profile, unless it is killed itself. Then the next run does.
            self._folder = str(self._cleanup.enter_context(temporary_folder()))
            with _as_temporary_folder(self._folder):
                self._playwright = await async_playwright().start()
        options: dict[str, Any] = {"executable_path": self._path, "args": _NO_NETWORK, "handle_sigint": False}
        if len(os.fsencode(self._folder)) > _LONGEST_FOLDER_FOR_CHROMIUM:
            options["env"] = {**os.environ, _TEMPORARY_FOLDER_VARIABLE: tempfile.gettempdir()}
        try:
            self._chromium = await self._playwright.chromium.launch(chromium_sandbox=True, **options)
        except Exception:
            self._chromium = await self._playwright.chromium.launch(chromium_sandbox=False, **options)
            logger.warning("Chromium's sandbox is not available here, so pages are rendered without it.")
        return self._chromium

    async def _close(self) -> None:
        try:
            async with asyncio.timeout(SECONDS_OF_GRACE):
                if self._launch:
                    await asyncio.wait([self._launch])
                if self._playwright:
                    await self._playwright.stop()  # This closes Chromium too.
        finally:
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)


class Tab:
    """Its requests are answered from outside, until its text stands still."""

    def __init__(self, context: BrowserContext, job: Job) -> None:
        self._context = context
        self._job = job
        self._is_served = False
        self._asked: set[str] = set()
        self._waiting = 0
        self._changed_at = monotonic()

    async def markup(self) -> str | None:
        """The document once it is still, or as it stands when the time is up. None if it is too large."""
        await self._context.add_init_script(NO_WEBRTC)
        await self._context.route("**/*", self._answer)
        page = await self._context.new_page()
        with suppress(TimeoutError):
            async with asyncio.timeout(self._job.seconds):
                await page.goto(self._job.url, wait_until="commit", timeout=0)
                await self._until_still(page)
        markup = await page.evaluate(_MARKUP, self._job.max_length)
        return f"<!doctype html>{markup}" if isinstance(markup, str) else None

    async def _until_still(self, page: Page) -> None:
        length, quiet_looks = 0, 0
        # Looks are counted, not seconds, so that a busy machine does not pass for a finished page.
        while quiet_looks * _SECONDS_BETWEEN_LOOKS < (
            _STILL_SECONDS if length > _SHORT_TEXT else _STILL_SECONDS_IF_SHORT
        ):
            looked_at = monotonic()
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            before, length = length, int(await page.evaluate(_TEXT_LENGTH))
            is_quiet = length == before and not self._waiting and self._changed_at < looked_at
            quiet_looks = quiet_looks + 1 if is_quiet else 0

    async def _answer(self, route: Route) -> None:
        request = route.request
        with suppress(Error):  # The tab may be closed by now.
            if request.resource_type == "document" and not self._is_served:
                self._is_served = True
                await route.fulfill(content_type="text/html; charset=utf-8", body=self._job.html)
            elif request.resource_type == "stylesheet":
                # Styles add no text, but many apps stop if one fails to load.
                await route.fulfill(content_type="text/css", body="")
            elif resource := await self._fetch(route):
                await route.fulfill(
                    status=resource.status, content_type=resource.content_type, body=resource.body
                )
            else:
                await route.abort("aborted")  # With any other code, an error page would replace the page.

    async def _fetch(self, route: Route) -> Resource | None:
        request = route.request
        if request.method != "GET" or request.resource_type not in _FETCHED_KINDS:
            return None
        is_new = request.url not in self._asked  # Polling does not keep the page open.
        self._asked.add(request.url)
        self._waiting += is_new
        try:
            return await self._job.fetch(request.url, request.headers, request.resource_type == "script")
        finally:
            self._waiting -= is_new
            if is_new:
                self._changed_at = monotonic()
