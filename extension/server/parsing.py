"""Parses tabs in helper processes, as a parse cannot be interrupted but a process can be ended.

They are shared out so that large pages and slow ones hold up only their own kind.
"""

import asyncio
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import NoReturn

from selectolax.lexbor import LexborHTMLParser

from classifier.errors import HelperDiedError, PageRefusedError
from classifier.formats.pdf import parse_pdf
from classifier.html import trial
from classifier.html.limits import encode_within_limits
from classifier.html.parsing import parse_html
from classifier.page import Page
from classifier.processes import HelperPool
from extension.server.allocator import return_large_blocks

_LARGE_TAB_CHARACTERS = 500_000
_HUGE_TAB_BYTES = 2 << 20
_CHARACTERS_A_SECOND = 1_000_000
# Some kilobytes of unclosed tags can ask for gigabytes.
_MAX_MEMORY_BYTES = 2 << 30
_MAX_LINK_CHARACTERS = 1 << 28
# Finding links can cost as much as the parse, and a page with more text is hardly ever judged by them.
_SHORT_TEXT_CHARACTERS = 1000
_TOO_TANGLED = "The page's markup is too tangled: parsing it takes too much time or memory."
_FIELDS = ", ".join(
    [
        "textarea, select, datalist, output, template",
        '[contenteditable]:not([contenteditable="false" i])',
        *(f'[role~="{role}" i]' for role in ("combobox", "searchbox", "spinbutton", "textbox")),
    ]
)


class LinksNeededError(Exception):
    """From `page.links`, where they were left out. Parse the page again, and ask for them."""


class ParserPool:
    def __init__(self) -> None:
        self._small_lane = asyncio.Semaphore(3)
        self._large_lane = asyncio.Semaphore(1)  # A parse takes up to 30 times the page's size in memory.
        self._huge_turn = asyncio.Lock()
        self._slow_lane = asyncio.Semaphore(2)
        self._small_helpers = HelperPool(__name__, max_idle=3)
        # Apart, so that a small page finds a helper ready, and that one stays small.
        self._large_helpers = HelperPool(__name__, max_idle=1)

    async def parse(
        self,
        url: str,
        html: str | bytes,
        *,
        to_keep: bool = False,
        needs_links: bool = True,
        seconds: tuple[float, float] = (0.5, 20.0),
    ) -> Page:
        """A page's size does not tell its cost, so one that proves slow is moved to a lane of its own.

        `seconds` are for the first try and for the second. A large page gets more. Bytes are a PDF.
        A page that is `to_keep` loses whatever was typed into it.
        """
        if isinstance(html, bytes):  # It is read in a process of its own, under its own limits.
            async with self._slow_lane:
                return (await asyncio.to_thread(parse_pdf, html, url, url)).detached()
        # JavaScript strings, and so JSON, can hold half of a surrogate pair.
        job = url.encode(errors="replace").decode(), html.encode(errors="replace"), to_keep, needs_links
        first_lane, helpers = self._small_lane, self._small_helpers
        if len(html) > _LARGE_TAB_CHARACTERS:
            first_lane, helpers = self._large_lane, self._large_helpers
        is_huge = len(job[1]) > _HUGE_TAB_BYTES
        # For both tries, or on a busy machine each lane could hold a huge page.
        async with self._huge_turn if is_huge else nullcontext():
            for lane, limit in zip((first_lane, self._slow_lane), seconds, strict=True):
                limit += len(html) / _CHARACTERS_A_SECOND
                async with lane:
                    with suppress(HelperDiedError), helpers.borrow() as helper:
                        try:
                            return await helper.call_async(
                                _parse, *job, seconds=limit, max_bytes=_MAX_MEMORY_BYTES
                            )
                        finally:
                            if is_huge:
                                helper.kill()  # It would keep much of the memory that the page took.
        raise PageRefusedError(_TOO_TANGLED)

    async def close(self) -> None:
        self._small_helpers.close()
        self._large_helpers.close()


def without_form_values(html: str) -> str:
    """Takes out of a page whatever may have been typed into it, in case the caller has not."""
    tree = LexborHTMLParser(encode_within_limits(html))
    for node in tree.css("input[value]"):
        del node.attrs["value"]
    for node in tree.css(_FIELDS):
        if node.tag == "html":
            return ""
        node.decompose(recursive=False)
    return tree.html or ""


def _parse(url: str, content: bytes, to_keep: bool, needs_links: bool) -> Page:
    if len(content) > _HUGE_TAB_BYTES:
        return_large_blocks()
        trial.helpers.close()  # So the trial's process ends before the parse itself begins.
    html = without_form_values(content.decode()) if to_keep else content.decode()
    # The parse tree cannot leave this process, and no verdict or lesson needs the structure.
    page = replace(parse_html(html, url), find_structure=str)
    if not needs_links and len(page.text) >= _SHORT_TEXT_CHARACTERS:
        return replace(page, find_links=_ask_for_links)
    if sum(len(link.url) for link in page.links) > _MAX_LINK_CHARACTERS:
        raise PageRefusedError(_TOO_TANGLED)
    return page.with_links(page.links)


def _ask_for_links() -> NoReturn:
    raise LinksNeededError
