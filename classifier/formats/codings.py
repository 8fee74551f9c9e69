"""Undoes a body's content codings piece by piece, and tells a whole stream from one that is cut short.

aiohttp and Scrapy both take half a gzip stream for a whole one, and know only one coding at a time.
"""

import struct
import sys
import zlib
from collections.abc import Iterable, Iterator

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP_START = b"\x1f\x8b"
_PIECE_BYTES = 1 << 16
_MOST_CODINGS = 4


class BrokenStreamError(OSError):
    """An OSError, as is any other failure in mid-body."""


class _Gzip:
    """It reads all members, and ignores whatever follows the last."""

    def __init__(self) -> None:
        self._start, self._members = b"", 0
        self._inflater: zlib._Decompress | None = None
        self._checksum = self._size = 0

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data:
            if self._inflater is None:
                data, self._start = self._start + data, (self._start + data)[:2]
                if len(data) < 2 or (self._members and not data.startswith(GZIP_START)):
                    return
                self._inflater = zlib.decompressobj(self._window(data))
                self._start, self._checksum, self._size = b"", 0, 0
            inflater = self._inflater
            while piece := inflater.decompress(data, _PIECE_BYTES):
                self._checksum, self._size = zlib.crc32(piece, self._checksum), self._size + len(piece)
                yield piece
                if inflater.eof:
                    break
                data = inflater.unconsumed_tail
            if not inflater.eof:
                return
            data, self._inflater, self._members = inflater.unused_data, None, self._members + 1

    def is_whole(self) -> bool:
        if self._inflater is None:
            return bool(self._members)
        # Some servers leave out the trailer, which holds no content.
        trailer = struct.pack("<II", self._checksum, self._size & 0xFFFFFFFF)
        return any(self._ends_with(self._inflater, trailer[start:]) for start in range(len(trailer)))

    def _window(self, start: bytes) -> int:
        return 16 + zlib.MAX_WBITS

    @staticmethod
    def _ends_with(inflater: "zlib._Decompress", rest: bytes) -> bool:
        trial = inflater.copy()
        try:
            return not trial.decompress(rest, 1) and trial.eof
        except zlib.error:
            return False


class _Deflate(_Gzip):
    def _window(self, start: bytes) -> int:
        """Servers differ on whether it has zlib's header."""
        return zlib.MAX_WBITS if has_zlib_header(start) else -zlib.MAX_WBITS


class _Brotli:
    def __init__(self) -> None:
        self._decoder = brotli.Decompressor()

    def feed(self, data: bytes) -> Iterator[bytes]:
        while not self.is_whole() and (
            piece := self._decoder.process(data, output_buffer_limit=_PIECE_BYTES)
        ):
            yield piece
            data = b""

    def is_whole(self) -> bool:
        return bool(self._decoder.is_finished())


class _Zstandard:
    def __init__(self) -> None:
        self._decoder = zstd.ZstdDecompressor()

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data or not (self._decoder.eof or self._decoder.needs_input):
            if self._decoder.eof:
                self._decoder = zstd.ZstdDecompressor()
            yield self._decoder.decompress(data, _PIECE_BYTES)
            data = self._decoder.unused_data

    def is_whole(self) -> bool:
        return bool(self._decoder.eof)


_Stage = _Gzip | _Brotli | _Zstandard
_STAGES: dict[str, type[_Stage]] = {
    "gzip": _Gzip,
    "x-gzip": _Gzip,
    "deflate": _Deflate,
    "br": _Brotli,
    "zstd": _Zstandard,
}


class Decoder:
    """As in a browser, a name that is no coding, such as "none" or "utf-8", is ignored."""

    def __init__(self, content_encodings: Iterable[str]) -> None:
        names = [name.strip() for name in ",".join(content_encodings).lower().split(",")]
        self._stages = [_STAGES[name]() for name in reversed(names) if name in _STAGES][:_MOST_CODINGS]
        self._has_begun = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Nothing is decoded until it is asked for, so a bomb costs only what is taken of it."""
        self._has_begun |= bool(data)
        pieces: Iterator[bytes] = iter([data])
        for stage in self._stages:
            pieces = _through(stage, pieces)
        try:
            yield from filter(None, pieces)
        except (zlib.error, brotli.error, zstd.ZstdError) as error:
            raise BrokenStreamError from error

    def finish(self) -> None:
        if self._has_begun and not all(stage.is_whole() for stage in self._stages):
            raise BrokenStreamError


def decoded(body: bytes, content_encodings: Iterable[str], most: int) -> Iterator[bytes]:
    """The pieces of a whole body, until they have `most` bytes. An error follows the last good one."""
    decoder = Decoder(content_encodings)
    for piece in decoder.feed(body):
        yield piece[:most]
        if (most := most - len(piece)) <= 0:
            return
    decoder.finish()


def has_zlib_header(start: bytes) -> bool:
    return start[0] & 15 == zlib.DEFLATED and int.from_bytes(start[:2]) % 31 == 0


def _through(stage: _Stage, pieces: Iterator[bytes]) -> Iterator[bytes]:
    for piece in pieces:
        yield from stage.feed(piece)
