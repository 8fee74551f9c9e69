"""Reads a reply's body only as far as it is a page, and keeps large PDFs from filling the memory."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext

from classifier.formats.reading import SNIFFED_BYTES, Format, format_of, may_be_document, may_be_feed
from classifier.html.decoding import is_html
from crawler.web.limits import (
    LARGE_PDFS_AT_ONCE,
    MAX_BACKLOG_BYTES,
    MAX_REPLY_BYTES,
    PDF_SECONDS_PER_MIB,
    REDIRECTS,
)
from crawler.web.transport import HttpReply

_PIECE_BYTES = 1 << 16
_SECONDS_BETWEEN_LOOKS = 0.1


async def read_start(
    reply: HttpReply, url: str, *, documents: bool, feeds: bool
) -> tuple[bytes, Format | None]:
    """The first bytes, and their format if it is wanted. None are read if the headers rule out a page."""
    content_type = reply.headers.get("content-type")
    if reply.status in REDIRECTS or not (
        is_html(content_type)
        or (documents and may_be_document(content_type))
        or (feeds and may_be_feed(content_type))
    ):
        return b"", None
    start = await reply.read(SNIFFED_BYTES)
    form = format_of(start, content_type, url)
    return start, form if form == "html" or (feeds if form == "feed" else documents) else None


class PdfDownloads:
    """A PDF may be far larger than any other reply, so it earns time as it comes, and waits for room."""

    def __init__(self, backlog: Callable[[], int]) -> None:
        """`backlog` gives the bytes that have been downloaded, and are still to be read."""
        self._backlog = backlog
        self._turns = asyncio.Semaphore(LARGE_PDFS_AT_ONCE)

    async def read(
        self, reply: HttpReply, start: bytes, limit: int, deadline: asyncio.Timeout
    ) -> bytes | None:
        """The whole body, or None if it is larger than `limit`."""
        if (reply.content_length or 0) > limit:
            return None
        pieces, size = [start], len(start)
        for most, turn in ((min(limit, MAX_REPLY_BYTES), nullcontext()), (limit, self._turn(deadline))):
            async with turn:
                while size <= most:
                    if not (piece := await reply.read(_PIECE_BYTES)):
                        return b"".join(pieces)
                    pieces.append(piece)
                    size += len(piece)
                    _postpone(deadline, deadline.when(), PDF_SECONDS_PER_MIB * len(piece) / (1 << 20))
            if size > limit:
                break
        return None

    @asynccontextmanager
    async def _turn(self, deadline: asyncio.Timeout) -> AsyncIterator[None]:
        """The wait is not the site's fault, so its clock stands still."""
        clock = asyncio.get_running_loop().time
        due_at, stopped_at = deadline.when(), clock()
        _postpone(deadline, None, 0)
        async with self._turns:
            while self._backlog() > MAX_BACKLOG_BYTES:
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            _postpone(deadline, due_at, clock() - stopped_at)
            yield


def _postpone(deadline: asyncio.Timeout, due_at: float | None, seconds: float) -> None:
    if not deadline.expired():
        deadline.reschedule(None if due_at is None else due_at + seconds)
