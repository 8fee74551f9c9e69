"""Finds what `--render` needs, without starting a browser."""

import asyncio
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from classifier.errors import InputError, MissingExtraError

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


def find_browser() -> str:
    """The path of Chromium: the one on PATH, or else Playwright's own."""
    if find_spec("playwright") is None:
        raise MissingExtraError("--render", "render")
    for name in _NAMES:
        if path := shutil.which(name):
            return path
    # In a thread, as Scrapy may already be running an event loop in this one.
    with ThreadPoolExecutor(1) as pool:
        path = pool.submit(path_of_playwrights_own).result()
    if not Path(path).is_file():
        # With pipx or uv, the command `playwright` is not on PATH.
        command = f"{sys.executable} -m playwright install chromium"
        raise InputError(f"--render needs Chromium. Put it on PATH, or run: {command}")
    return path


def path_of_playwrights_own() -> str:
    from playwright.async_api import async_playwright

    from crawler.rendering.browser import new_loop

    async def ask() -> str:
        async with async_playwright() as playwright:
            return playwright.chromium.executable_path

    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(ask())
