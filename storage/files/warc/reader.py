"""Reads a WARC, WET or ARC file. Its pages are the HTML, PDF and plain-text replies that succeeded."""

import gzip
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from classifier.errors import InputError
from classifier.formats.codings import GZIP_START, BrokenStreamError, decoded, has_zlib_header
from classifier.formats.pdf import MAX_PDF_BYTES, too_large
from classifier.formats.reading import SNIFFED_BYTES, format_of, is_pdf, may_be_document
from classifier.html.decoding import decode_html, is_html
from classifier.html.limits import MAX_PAGE_BYTES
from storage.files.rows import AnyRow, Place, RawRow, Row
from storage.files.streams import READ_ERRORS, Stream
from storage.files.warc.records import (
    ArcBlock,
    Block,
    DamageError,
    next_line,
    read_head,
    starts_arc,
    starts_record,
)

ENDINGS = (".warc", ".wet", ".arc")

_SUCCESS = re.compile(r"HTTP/\S+\s+20[03]\b")

_TOO_LARGE = f"The page is larger than {MAX_PAGE_BYTES >> 20} MiB."

_CHUNK = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]{0,200})?\r?\n")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z]|\xff\xfe<|\xfe\xff\x00<")
_COMPRESSIONS = ("gzip", "x-gzip", "deflate", "br", "zstd")
_MAX_CHUNKS = 1_000_000


class _Record(Place):
    def __str__(self) -> str:
        return f"{self.file}, record {self.line}"


def matches(stream: Stream) -> bool:
    return starts_record(stream.start.lstrip(b"\r\n")) or starts_arc(stream.start)


def read(stream: Stream, name: str) -> Iterator[AnyRow]:
    kind, next_block = ("ARC", ArcBlock) if starts_arc(stream.start) else ("WARC", Block)
    number, row, last_url = 1, None, ""
    try:
        line = next_line(stream)
        while line:
            block = next_block(stream, line)
            found = _row(_Record(name, number), block, last_url)
            last_url = _url(block) if found and _kind(block) != "conversion" else last_url
            block.finish()
            row, number = found, number + 1
            line = next_line(stream)  # Only now does gzip check the record's sum.
            if row:
                yield row
            row = None
    except (DamageError, *READ_ERRORS) as error:
        if row and isinstance(error, gzip.BadGzipFile) and "CRC" in str(error):
            number -= 1
        elif row:
            yield row
        problem = f"The {kind} file is damaged or cut short here. The pages before this were read."
        yield Row(_Record(name, number), name, problem=problem)


def _kind(block: Block) -> str:
    return block.field("WARC-Type").lower()


def _url(block: Block) -> str:
    return block.field("WARC-Target-URI").strip("<>")


def _row(place: Place, block: Block, last_url: str) -> AnyRow | None:
    kind, url = _kind(block), _url(block)
    if not url.lower().startswith(("http:", "https:")):
        return None
    try:
        if kind == "conversion" and url != last_url:  # Beside its reply, it would be the same page again.
            return _extracted_text(place, url, block)
        if kind in ("response", "resource"):
            return _reply(place, url, block.headers if kind == "resource" else _successful_head(block), block)
    except InputError as error:
        return Row(place, url, problem=str(error))
    return None


def _extracted_text(place: Place, url: str, block: Block) -> Row | None:
    """A page of a WET file. It has a line for each paragraph, and the title is the first."""
    if not block.field("Content-Type").lower().startswith("text/plain"):
        return None
    if block.left > MAX_PAGE_BYTES:
        raise InputError(_TOO_LARGE)
    text = block.read(block.left).decode(errors="replace")
    return Row(place, url, text=text.replace("\n", "\n\n"), is_raw_text=True)


def _successful_head(block: Block) -> Any:
    line = block.readline(1024)
    if not _SUCCESS.match(line.decode("latin-1")):
        return None
    if (headers := read_head(block)) is None:
        raise InputError("The reply's headers are too long, or have no end.")
    return headers


def _reply(place: Place, url: str, headers: Any, block: Block) -> RawRow | None:
    content_type = headers and headers.get_header("Content-Type")
    if headers is None or not (is_html(content_type) or may_be_document(content_type)):
        return None
    start = block.read(SNIFFED_BYTES)
    if (form := format_of(start, content_type, url)) == "feed":
        return None
    if len(start) + block.left > (MAX_PDF_BYTES if form == "pdf" else MAX_PAGE_BYTES):
        if form:
            raise InputError(too_large() if form == "pdf" else _TOO_LARGE)
        return None
    fields = [headers.get_header(name, "") for name in ("Content-Encoding", "Transfer-Encoding")]
    codings = re.findall(r"[\w-]+", " ".join(fields).lower())
    to_row = partial(_page_row, place, url, content_type, codings, bool(block.field("WARC-Truncated")))
    return RawRow(start + block.read(block.left), to_row)


def _page_row(
    place: Place, url: str, content_type: str | None, codings: Sequence[str], is_truncated: bool, body: bytes
) -> Row | None:
    try:
        body = _decoded_body(body, codings, is_truncated)
    except InputError as error:
        # Nothing shows that a broken download of some unknown type was meant to be a page.
        return Row(place, url, problem=str(error)) if format_of(b"", content_type) else None
    form = format_of(body, content_type, url) if body else None
    if form == "pdf":
        return Row(place, url, pdf=body)
    if not (form and (text := decode_html(body, content_type))):
        return None
    return Row(place, url, html=text) if form == "html" else Row(place, url, text=text, is_raw_text=True)


def _decoded_body(body: bytes, codings: Sequence[str], is_truncated: bool) -> bytes:
    """Undo chunks and compression. `codings` are in the order in which they were applied. Raises InputError.

    Many archives hold a decoded body under its original headers, so a body that is plainly not coded is kept.
    """
    if "chunked" in codings and _CHUNK.match(body):
        body = _joined(body, is_truncated)
    for coding in [coding for coding in reversed(codings) if coding in _COMPRESSIONS][:3]:
        if body and not (_MARKUP.match(body) or is_pdf(body)):
            packed, body = body, _decompressed(body, coding, MAX_PAGE_BYTES + 1, is_truncated)
            if len(body) > MAX_PAGE_BYTES and is_pdf(body):
                body = _decompressed(packed, coding, MAX_PDF_BYTES + 1, is_truncated)
        if len(body) > MAX_PAGE_BYTES and not is_pdf(body):
            raise InputError(_TOO_LARGE)
    return body


def _joined(body: bytes, is_truncated: bool) -> bytes:
    joined, position = bytearray(), 0
    for _ in range(_MAX_CHUNKS):
        chunk = _CHUNK.match(body, position)
        if not chunk and len(body) - position > 20:
            raise InputError("The reply's chunks are damaged.")
        if not chunk or not (size := int(chunk[1], 16)):
            return bytes(joined)
        if chunk.end() + size > len(body) and not is_truncated:
            raise InputError("The reply's chunks are cut short.")
        position = min(chunk.end() + size, len(body))
        joined += body[chunk.end() : position]
    raise InputError(f"The reply has more than {_MAX_CHUNKS:,} chunks.")


def _decompressed(body: bytes, coding: str, limit: int, is_truncated: bool) -> bytes:
    if coding.endswith("gzip") and not body.startswith(GZIP_START):
        # Servers also give that name to zlib's format, and archives to a text that they have decoded.
        if not has_zlib_header(body):
            return body
        coding = "deflate"
    elif coding == "deflate" and body.startswith(GZIP_START):
        coding = "gzip"
    unpacked = bytearray()
    try:
        for piece in decoded(body, [coding], limit):
            unpacked += piece
    except BrokenStreamError:
        if not (is_truncated and unpacked):
            raise InputError(f"The reply's compressed body ({coding}) is damaged or cut short.") from None
    return bytes(unpacked)
