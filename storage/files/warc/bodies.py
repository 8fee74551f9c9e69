"""Undoes a stored reply's chunks and compression, within the limit on a page's size.

Many archives hold a decoded body under its original headers, so a body that is plainly not coded is kept.
"""

import re
import zlib
from collections.abc import Sequence

from classifier.errors import InputError
from classifier.html.limits import MAX_PAGE_BYTES

TOO_LARGE = f"The page is larger than {MAX_PAGE_BYTES >> 20} MiB."

_CHUNK = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]{0,200})?\r?\n")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z]|\xff\xfe<|\xfe\xff\x00<")
_COMPRESSIONS = ("gzip", "x-gzip", "deflate", "br", "zstd")
_MAX_CHUNKS = 1_000_000


def decoded_body(body: bytes, codings: Sequence[str]) -> bytes:
    """`codings` are in the order in which they were applied. Raises InputError."""
    if "chunked" in codings and _CHUNK.match(body):
        body = _joined(body)
    for coding in [coding for coding in reversed(codings) if coding in _COMPRESSIONS][:3]:
        if body and not _MARKUP.match(body):
            body = _decompressed(body, coding)
        if len(body) > MAX_PAGE_BYTES:
            raise InputError(TOO_LARGE)
    return body


def _joined(body: bytes) -> bytes:
    joined, position = bytearray(), 0
    for _ in range(_MAX_CHUNKS):
        chunk = _CHUNK.match(body, position)
        if not chunk and len(body) - position > 20:
            raise InputError("The reply's chunks are damaged.")
        if not chunk or not (size := int(chunk[1], 16)):
            return bytes(joined)
        position = min(chunk.end() + size, len(body))
        joined += body[chunk.end() : position]
    raise InputError(f"The reply has more than {_MAX_CHUNKS:,} chunks.")


def _decompressed(body: bytes, coding: str) -> bytes:
    import brotli

    try:
        from compression import zstd  # type: ignore[import-not-found, unused-ignore]
    except ImportError:
        from backports import zstd  # type: ignore[no-redef, unused-ignore]

    limit = MAX_PAGE_BYTES + 1
    try:
        if coding == "br":
            return bytes(brotli.Decompressor().process(body, output_buffer_limit=limit))
        if coding == "zstd":
            return bytes(zstd.ZstdDecompressor().decompress(body, limit))
        is_wrapped = body.startswith(b"\x1f\x8b") or (body[0] & 15 == 8 and not int.from_bytes(body[:2]) % 31)
        if coding != "deflate" and not is_wrapped:
            return body
        return zlib.decompressobj(47 if is_wrapped else -15).decompress(body, limit)
    except (zlib.error, brotli.error, zstd.ZstdError):
        raise InputError(f"The reply's compressed body ({coding}) is damaged.") from None
