"""Streams the pages that pass the filters, as CSV, JSON Lines or a zip of Markdown files."""

import asyncio
import io
import logging
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from aiohttp import web

from extension.server.results.parameters import choice, read_selection
from extension.server.results.reader import reader_of
from storage.files.exports import BYTE_ORDER_MARK, csv_lines, json_lines
from storage.files.page_folder import file_stem, front_matter, page_file
from storage.queries.results import Selection, read_results, stream_pages
from storage.store import Store

logger = logging.getLogger(__name__)

_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl; charset=utf-8",
    "markdown": "application/zip",
}
_LINES_IN_CHUNK = 250


async def export(request: web.Request) -> web.StreamResponse:
    reader, selection = await reader_of(request), await read_selection(request)
    file_format = choice(request, "format", tuple(_TYPES))
    if selection.search:
        await reader.index(request.match_info["name"], patience=None)
    ending = "zip" if file_format == "markdown" else file_format
    reply = web.StreamResponse(
        headers={
            "Content-Type": _TYPES[file_format],
            "Content-Disposition": f'attachment; filename="skimhound.{ending}"',
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
        }
    )
    chunks = (
        _zip(reader.store, selection) if ending == "zip" else _lines(reader.store, selection, file_format)
    )
    # A thread of its own, so that a long export holds up no query.
    thread = ThreadPoolExecutor(1, "export")
    try:
        while chunk := await asyncio.wrap_future(thread.submit(next, chunks, b"")):
            await reply.prepare(request)
            await reply.write(chunk)
    except Exception as error:
        if not reply.prepared:
            raise
        if not isinstance(error, ConnectionError):
            logger.error("An export failed.", exc_info=error)
        # It is too late for an error reply, and half a file must not pass for a whole one.
        if request.transport:
            request.transport.abort()
    finally:
        thread.submit(chunks.close)
        thread.shutdown(wait=False)
    return reply


def _zip(store: Store, selection: Selection) -> Generator[bytes]:
    """The files that `results --markdown` writes into a folder."""
    written = _Outbox()
    with (
        stream_pages(store, selection, ["markdown"], index_first=False) as pages,
        ZipFile(written, "w", ZIP_DEFLATED) as archive,
    ):
        for page in (page for page in pages if page["markdown"]):
            del page["score"]
            content = page_file(page["url"], front_matter(page), page["markdown"])
            archive.writestr(f"{file_stem(page['url'])}.md", content)
            yield written.take()
    yield written.take()


class _Outbox(io.RawIOBase):
    """It cannot seek, so a zip is written into it from start to end."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(self._pieces[-1])

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _lines(store: Store, selection: Selection, file_format: str) -> Generator[bytes]:
    with read_results(store, selection, index_first=False) as rows:
        if file_format == "csv":
            yield BYTE_ORDER_MARK.encode()
        lines = csv_lines(rows, rows.columns) if file_format == "csv" else json_lines(rows)
        while chunk := "".join(islice(lines, _LINES_IN_CHUNK)):
            yield chunk.encode()
