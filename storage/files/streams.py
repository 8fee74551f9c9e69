"""Opening a source's bytes, and reading them as text."""

import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import IO, Any

from classifier.errors import InputError
from classifier.html.limits import MAX_PAGE_BYTES
from storage.files.layout import AUTOMATIC, Layout
from storage.files.lines import RefusedLine, bounded_lines, in_code_page

START_SIZE = 4096
READ_ERRORS = (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error)

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_UNMARKED_UTF16 = re.compile(rb"(?:[\t-\xff]\0){4}|((?:\0[\t-\xff]){4})")


class Stream(io.BufferedReader):
    """Bytes whose `start` can be looked at first, even if they come from a pipe."""

    def __init__(
        self,
        source: IO[bytes] | io.BufferedIOBase,
        layout: Layout = AUTOMATIC,
        *,
        is_compressed: bool = False,
    ) -> None:
        self.is_compressed = is_compressed
        self.layout = layout
        raw = _Rewound(source)
        self.start = raw.start
        super().__init__(raw, buffer_size=1 << 16)

    @property
    def start_text(self) -> str:
        return self.start.decode(self.encoding or "utf-8", "replace").lstrip()

    @property
    def encoding(self) -> str | None:
        """As the first bytes or the user say."""
        for mark, encoding in _MARKS.items():
            if self.start.startswith(mark):
                return encoding
        if not self.layout.encoding and (wide := _UNMARKED_UTF16.match(self.start)):
            return "utf-16-be" if wide[1] else "utf-16-le"
        return self.layout.encoding

    def whole(self) -> bytes:
        """Raises InputError if there is more than a page may have."""
        content = self.read(MAX_PAGE_BYTES + 1)
        if len(content) > MAX_PAGE_BYTES:
            raise InputError(f"The file's content is larger than {MAX_PAGE_BYTES >> 20} MiB.")
        return content

    def lines(self) -> Iterator[str]:
        """Lines with their ends. Ask `line_problem` about each: it may be undecoded, or past a limit."""
        encoding = self.encoding or "utf-8"
        errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        return bounded_lines(io.TextIOWrapper(self, encoding, errors, newline=""))

    def utf8_lines(self) -> Iterator[bytes | RefusedLine]:
        """As `lines`, but left undecoded if the file is in UTF-8."""
        if self.encoding in (None, "utf-8"):
            # In Latin-1 a byte is a character, so both steps only copy.
            codec, lines = "latin-1", bounded_lines(io.TextIOWrapper(self, "latin-1", newline=""))
        else:
            codec, lines = "utf-8", self.lines()
        for line in lines:
            # Bytes that the file's encoding lacks become surrogates, which are not UTF-8 either.
            yield line if isinstance(line, RefusedLine) else line.encode(codec, "surrogatepass")

    def list_lines(self, name: str) -> Iterator[str]:
        """As `lines`, for a format that is often saved in a code page."""

        def on_guess(codec: str) -> None:
            self.layout.warn(
                f"{name} is not UTF-8, and was read as {codec}. If that is wrong, use --encoding."
            )

        return self.lines() if self.encoding else in_code_page(self.lines(), on_guess)


class _Rewound(io.RawIOBase):
    def __init__(self, rest: IO[bytes] | io.BufferedIOBase) -> None:
        # read1 hands over what has arrived: a slow pipe's rows, or those before the damage in an archive.
        self._read_rest = getattr(rest, "read1", rest.read)
        self.start = b""
        self._damage: Exception | None = None
        try:
            while len(self.start) < START_SIZE and (data := self._read_rest(START_SIZE - len(self.start))):
                self.start += data
        except READ_ERRORS as error:
            if not self.start:
                raise
            self._damage = error
        self._start = io.BytesIO(self.start)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start.read(len(buffer))
        if not data and self._damage:
            raise self._damage
        data = data or self._read_rest(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def decompressed(source: IO[bytes], layout: Layout = AUTOMATIC) -> Iterator[Stream]:
    """Compression is told by the first bytes, as names mislead and standard input has none."""
    stream = Stream(source, layout)
    if stream.start.startswith(b"\x1f\x8b"):
        with gzip.GzipFile(fileobj=stream, mode="rb") as inner:
            yield Stream(inner, layout, is_compressed=True)
    elif stream.start.startswith(b"\xfd7zXZ\x00"):
        with lzma.LZMAFile(stream) as inner:
            yield Stream(inner, layout, is_compressed=True)
    else:
        yield stream


def ending_of(name: str) -> str:
    """The ending that tells the format: `.jsonl` for `Pages.JSONL.gz`."""
    return PurePath(name.lower().removesuffix(".gz").removesuffix(".xz")).suffix
