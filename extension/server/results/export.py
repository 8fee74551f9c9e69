"""Streams the pages that pass the filters, as CSV or JSON Lines."""

import asyncio
import logging
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from aiohttp import web

from extension.server.results.parameters import choice, read_selection
from extension.server.results.reader import READER
from storage.files.exports import BYTE_ORDER_MARK, csv_lines, json_lines
from storage.queries.results import Selection, read_results
from storage.store import Store

logger = logging.getLogger(__name__)

_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}
_LINES_IN_CHUNK = 250


async def export(request: web.Request) -> web.StreamResponse:
    reader, selection = request.app[READER], await read_selection(request)
    file_format = choice(request, "format", tuple(_TYPES))
    if selection.search:
        await reader.index(request.match_info["name"], patience=None)
    reply = web.StreamResponse(
        headers={
            "Content-Type": f"{_TYPES[file_format]}; charset=utf-8",
            "Content-Disposition": f'attachment; filename="skimhound.{file_format}"',
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
        }
    )
    chunks = _chunks(reader.store, selection, file_format)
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


def _chunks(store: Store, selection: Selection, file_format: str) -> Generator[bytes]:
    with read_results(store, selection, index_first=False) as rows:
        if file_format == "csv":
            yield BYTE_ORDER_MARK.encode()
        lines = csv_lines(rows, rows.columns) if file_format == "csv" else json_lines(rows)
        while chunk := "".join(islice(lines, _LINES_IN_CHUNK)):
            yield chunk.encode()
