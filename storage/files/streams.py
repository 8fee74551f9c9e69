"""Opening a source's bytes, and reading them as text."""

import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import IO, Any

START_SIZE = 4096
READ_ERRORS = (OSError, EOFError, lzma.LZMAError, zlib.error)
NOT_UTF8 = "This line is not UTF-8. Save the file as UTF-8."

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Stream(io.BufferedReader):
    """Bytes whose `start` can be looked at first, even if they come from a pipe."""

    def __init__(self, source: IO[bytes] | io.BufferedIOBase) -> None:
        self.start = source.read(START_SIZE)
        super().__init__(_Rewound(self.start, source), buffer_size=1 << 16)

    @property
    def start_text(self) -> str:
        return self.start.decode(self._encoding, "replace").lstrip()

    def lines(self) -> Iterator[str]:
        """Lines with their ends. Bytes that do not decode are kept, for `is_decoded` to find."""
        errors = "replace" if self._encoding == "utf-16" else "surrogateescape"
        return io.TextIOWrapper(self, self._encoding, errors, newline="")

    @property
    def _encoding(self) -> str:
        return "utf-16" if self.start.startswith(_UTF16_MARKS) else "utf-8-sig"


class _Rewound(io.RawIOBase):
    def __init__(self, start: bytes, rest: IO[bytes] | io.BufferedIOBase) -> None:
        self._start = io.BytesIO(start)
        # read1 hands over what has arrived: a slow pipe's rows, or those before the damage in an archive.
        self._read_rest = getattr(rest, "read1", rest.read)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start.read(len(buffer)) or self._read_rest(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def decompressed(source: IO[bytes]) -> Iterator[Stream]:
    """Compression is told by the first bytes, as names mislead and standard input has none."""
    stream = Stream(source)
    if stream.start.startswith(b"\x1f\x8b"):
        with gzip.GzipFile(fileobj=stream, mode="rb") as inner:
            yield Stream(inner)
    elif stream.start.startswith(b"\xfd7zXZ\x00"):
        with lzma.LZMAFile(stream) as inner:
            yield Stream(inner)
    else:
        yield stream


def ending_of(name: str) -> str:
    """The ending that tells the format: `.jsonl` for `Pages.JSONL.gz`."""
    return PurePath(name.lower().removesuffix(".gz").removesuffix(".xz")).suffix


def is_decoded(text: str) -> bool:
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError:
        return False
    return True
