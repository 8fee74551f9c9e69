"""Shares the parsing processes out, so that large pages and slow ones hold up only their own kind."""

import asyncio
import json
from asyncio.subprocess import DEVNULL, PIPE, Process
from dataclasses import replace
from typing import NamedTuple, NoReturn

from classifier.errors import PageRefusedError, SkimhoundError
from classifier.page import Link, Page
from extension.server.processes import kill, start_module

_LARGE_TAB_CHARACTERS = 500_000
_FIRST_TRY_SECONDS = 0.5
_LAST_TRY_SECONDS = 20.0
_CHARACTERS_A_SECOND = 1_000_000
_MAX_REPLY_BYTES = 1 << 28
_SMALL_REPLY_BYTES = 100_000
_MAX_IDLE_WORKERS = 3


class LinksNeededError(Exception):
    """From `page.links`, where they were left out. Parse the page again, and ask for them."""


class Parsed(NamedTuple):
    page: Page
    html: str
    """Without form values. It is given only for a page that is to be kept."""


class ParserPool:
    def __init__(self) -> None:
        self._small_lane = asyncio.Semaphore(3)
        self._large_lane = asyncio.Semaphore(2)
        self._slow_lane = asyncio.Semaphore(2)
        self._idle: list[Process] = []

    async def parse(self, url: str, html: str, *, to_keep: bool = False, needs_links: bool = True) -> Parsed:
        """A page's size does not tell its cost, so one that proves slow is moved to a lane of its own."""
        # JavaScript strings, and so JSON, can hold half of a surrogate pair.
        url, content = url.encode(errors="replace").decode(), html.encode(errors="replace")
        job = json.dumps([len(content), url, to_keep, needs_links]).encode() + b"\n" + content
        first_lane = self._large_lane if len(html) > _LARGE_TAB_CHARACTERS else self._small_lane
        for lane, seconds in ((first_lane, _FIRST_TRY_SECONDS), (self._slow_lane, _LAST_TRY_SECONDS)):
            async with lane:
                reply = await self._try(job, seconds + len(html) / _CHARACTERS_A_SECOND)
            if reply and len(reply) <= _SMALL_REPLY_BYTES:
                return _read_reply(reply)
            if reply:
                return await asyncio.to_thread(_read_reply, reply)
        raise PageRefusedError("The page's markup is too tangled: parsing it takes too much time or memory.")

    async def close(self) -> None:
        while self._idle:
            await kill(self._idle.pop())

    async def _try(self, job: bytes, seconds: float) -> bytes | None:
        worker = await self._take_worker()
        assert worker.stdin and worker.stdout
        reply = b""
        try:
            async with asyncio.timeout(seconds):
                worker.stdin.write(job)
                reply = await worker.stdout.readline()
        except (TimeoutError, ValueError):  # The second is a reply past the limit.
            pass
        finally:
            is_whole = reply.endswith(b"\n")
            if is_whole and len(self._idle) < _MAX_IDLE_WORKERS:
                self._idle.append(worker)
            else:
                await kill(worker)
        return reply if is_whole else None

    async def _take_worker(self) -> Process:
        while self._idle:
            if (worker := self._idle.pop()).returncode is None:
                return worker
        worker = await start_module(
            "extension.server.parsing.worker", stdout=PIPE, stderr=DEVNULL, limit=_MAX_REPLY_BYTES
        )
        assert worker.stdout
        try:
            if not await worker.stdout.readline():
                raise SkimhoundError("The parser did not start. Restart `skimhound serve`.")
        except BaseException:
            await kill(worker)
            raise
        return worker


def _read_reply(line: bytes) -> Parsed:
    reply = json.loads(line)
    if "refusal" in reply:
        raise PageRefusedError(reply["refusal"])
    page = Page.from_record(reply["page"])
    if reply["links"] is None:
        return Parsed(replace(page, find_links=_ask_for_links), reply["html"])
    return Parsed(page.with_links(map(Link._make, reply["links"])), reply["html"])


def _ask_for_links() -> NoReturn:
    raise LinksNeededError
