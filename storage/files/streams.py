"""A source's bytes and lines: within limits, and decoded even if Windows saved them in a code page."""

import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain, groupby, islice, repeat
from pathlib import PurePath
from typing import IO, Any

from turbohtml.detect import detect

from classifier.errors import InputError
from classifier.formats.codings import GZIP_START
from classifier.html.limits import MAX_PAGE_BYTES
from storage.files.layout import AUTOMATIC, Layout

START_SIZE = 4096
READ_ERRORS = (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error)

MAX_LINE = MAX_PAGE_BYTES
MAX_SEPARATORS = 1_000_000
MAX_EMPTY_LINES = 50_000
MAX_SAME_EMPTY_LINES = 1_100_000
"""A spreadsheet may save all of its 1,048,576 rows."""
UNDECODED = "This line is not UTF-8. Save the file as UTF-8, or name its encoding with --encoding."

_CHUNK = 1 << 20
_ENDLESS_LINE = 3 * MAX_LINE
_SAMPLE_LINES, _SAMPLE_SIZE = 200, 1 << 16
_EMPTY = re.compile(r"[\s,;]*+\Z|\s*+#")


class RefusedLine(str):
    """Stands in for a line that is past a limit. Its text is the reason."""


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

    @cached_property
    def encoding(self) -> str | None:
        """As a byte-order mark or the user says. It is Python's codec, as turbohtml's cannot stream."""
        found = detect(self.start[:3])
        if found.bom and found.encoding:
            return found.encoding.lower().removesuffix("le").removesuffix("be")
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
        return _bounded_lines(io.TextIOWrapper(self, encoding, errors, newline=""))

    def utf8_lines(self) -> Iterator[bytes | RefusedLine]:
        """As `lines`, but left undecoded if the file is in UTF-8."""
        if self.encoding in (None, "utf-8"):
            # In Latin-1 a byte is a character, so both steps only copy.
            codec, lines = "latin-1", _bounded_lines(io.TextIOWrapper(self, "latin-1", newline=""))
        else:
            codec, lines = "utf-8", self.lines()
        for line in lines:
            # Bytes that the file's encoding lacks become surrogates, which are not UTF-8 either.
            yield line if isinstance(line, RefusedLine) else line.encode(codec, "surrogatepass")

    def list_lines(self, name: str) -> Iterator[str]:
        """As `lines`, for a format that is often saved in a code page."""
        lines = self.lines()
        if not self.encoding:
            # ASCII reads the same in every code page, so the guess waits for a line that is not.
            for line in lines:
                if not line.isascii():
                    yield from self._in_code_page(line, lines, name)
                    return
                yield line
        yield from lines

    def _in_code_page(self, first: str, rest: Iterator[str], name: str) -> Iterator[str]:
        ahead = [first, *first_lines(rest, _SAMPLE_LINES)]
        sample = "\n".join([*(line[:_SAMPLE_SIZE] for line in ahead if not line.isascii()), ""])
        # A meta tag in a cell says nothing of the file.
        found = detect(sample.replace("<", " ").encode(errors="surrogateescape"))
        if not found.codec or found.encoding == "UTF-8":
            return chain(ahead, rest)
        guess = found.codec.removeprefix("whatwg-")
        self.layout.warn(f"{name} is not UTF-8, and was read as {guess}. If that is wrong, use --encoding.")
        return (_decoded(line, found.codec) for line in chain(ahead, rest))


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
    if stream.start.startswith(GZIP_START):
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


def _bounded_lines(text: IO[str]) -> Iterator[str]:
    """Raises InputError where there is no sense in reading on."""
    held: list[tuple[str, int]] = []
    empty_size = 0
    lines = iter(partial(text.readline, MAX_LINE + 1), "")
    for line, run in groupby(lines):
        if len(line) <= MAX_LINE and _EMPTY.match(line, 0, _SAMPLE_SIZE):
            # Counted in one go, which is many times quicker than handing each on.
            most = min(MAX_SAME_EMPTY_LINES, MAX_LINE // len(line))
            count = sum(1 for _ in islice(run, most))
            empty_size += count * len(line)
            if count == most or len(held) >= MAX_EMPTY_LINES or empty_size > MAX_LINE:
                raise InputError("It has too long a stretch of empty lines, so the rest was not read.")
            held.append((line, count))
            continue
        for empty, count in held:
            yield from repeat(empty, count)
        held.clear()
        empty_size = 0
        for _ in run:
            if len(line) > MAX_LINE:
                yield RefusedLine(f"This line is longer than {MAX_LINE >> 20} MiB.")
                _skip_line(text, line[-1])
            elif len(line) > MAX_SEPARATORS and sum(map(line.count, ",;\t[{")) > MAX_SEPARATORS:
                yield RefusedLine(f"This line has more than {MAX_SEPARATORS:,} separators.")
            else:
                yield line
    # The last few may be the end of a quoted cell.
    yield from (empty for empty, count in held for _ in range(min(count, _SAMPLE_LINES)))


def _skip_line(text: IO[str], part: str) -> None:
    for _ in range((_ENDLESS_LINE - MAX_LINE) // _CHUNK):
        if not part or part.endswith(("\n", "\r")):
            return
        part = text.readline(_CHUNK)
    raise InputError(f"A line has no end within {_ENDLESS_LINE >> 20} MiB, so the rest was not read.")


def first_lines(lines: Iterator[str], count: int) -> list[str]:
    """Fewer if they are long."""
    taken, size = [], 0
    try:
        for line in lines:
            taken.append(line)
            size += len(line)
            if len(taken) == count or size > _SAMPLE_SIZE or isinstance(line, RefusedLine):
                break
    except InputError as error:  # The lines before it still count.
        taken.append(RefusedLine(error))
    return taken


def is_decoded(text: str) -> bool:
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError:
        return False
    return True


def line_problem(line: str) -> str | None:
    if isinstance(line, RefusedLine):
        return str(line)
    return None if is_decoded(line) else UNDECODED


def _decoded(line: str, codec: str) -> str:
    """A line that does not fit the codec stays undecoded, and so becomes a bad row."""
    text = line if line.isascii() else line.encode(errors="surrogateescape").decode(codec)
    return line if "\ufffd" in text else text
