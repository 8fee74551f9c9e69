"""Chromium, started when first needed.

It is driven from a thread of its own: on Windows, Scrapy's event loop cannot start a process.
"""

import asyncio
import logging
import sys
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import Browser as Chromium
from playwright.async_api import Playwright, async_playwright

from crawler.rendering.tab import Job, Tab

logger = logging.getLogger(__name__)
T = TypeVar("T")

_SECONDS_OF_GRACE = 10.0
_NO_NETWORK = (
    # This fails addresses as well as names. So whatever passes by the tab's route reaches nothing.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    # WebRTC's UDP needs no resolver. The full browser and the headless shell name this switch differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)


def new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.SelectorEventLoop()


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Await work that belongs to another thread's loop."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


class Browser:
    def __init__(self, path: str) -> None:
        self._path = path
        self._playwright: Playwright | None = None
        self._chromium: Chromium | None = None
        self._launch: asyncio.Task[Chromium] | None = None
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

    async def _markup(self, job: Job) -> str | None:
        if self._launch is None or (self._chromium and not self._chromium.is_connected()):
            self._chromium, self._launch = None, asyncio.create_task(self._start())
        chromium = await asyncio.shield(self._launch)
        context = await chromium.new_context(
            user_agent=job.user_agent, service_workers="block", accept_downloads=False
        )
        try:
            # A script that never ends keeps the tab from answering at all.
            return await asyncio.wait_for(Tab(context, job).markup(), job.seconds + _SECONDS_OF_GRACE / 2)
        finally:
            with suppress(Exception):
                await asyncio.wait_for(context.close(), _SECONDS_OF_GRACE)

    async def _start(self) -> Chromium:
        self._playwright = self._playwright or await async_playwright().start()
        options: dict[str, Any] = {"executable_path": self._path, "args": _NO_NETWORK, "handle_sigint": False}
        try:
            self._chromium = await self._playwright.chromium.launch(chromium_sandbox=True, **options)
        except Exception:
            self._chromium = await self._playwright.chromium.launch(chromium_sandbox=False, **options)
            logger.warning("Chromium's sandbox is not available here, so pages are rendered without it.")
        return self._chromium

    async def _close(self) -> None:
        try:
            async with asyncio.timeout(_SECONDS_OF_GRACE):
                if self._launch:
                    await asyncio.wait([self._launch])
                if self._playwright:
                    await self._playwright.stop()  # This closes Chromium too.
        finally:
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)
