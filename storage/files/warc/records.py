"""Where records begin and end. warcio's own iterator has no limits, and takes a cut record for a whole."""

import io
import re
from typing import Any, Protocol

MAX_HEAD_BYTES = 256 << 10

_VERSION = re.compile(rb"WARC/\d\.\d+\r?\n")
# The URL, the address, the date, the type, more in version 2, and last the length.
_ARC_HEAD = re.compile(rb"(\w+:.*?) \S+ \d{8,17} (?:.* )?(\d{1,18})\s*")
_MAX_ARC_HEAD_BYTES = 16 << 10
_PIECE_BYTES = 1 << 20


class DamageError(Exception):
    """What should be a record is none."""


class _Lines(Protocol):
    def readline(self, size: int, /) -> bytes: ...


def starts_record(data: bytes) -> bool:
    return bool(_VERSION.match(data))


def starts_arc(data: bytes) -> bool:
    return data.startswith(b"filedesc://")


def next_line(stream: _Lines) -> bytes:
    """The first line of the next record, or nothing at the end of the file."""
    for _ in range(100):
        if (line := stream.readline(32)) not in (b"\r\n", b"\n"):
            return line
    raise DamageError


def read_head(stream: _Lines) -> Any:
    """The headers up to a blank line, as warcio gives them. None if they do not end within the limit."""
    from warcio.statusandheaders import StatusAndHeadersParser

    head = bytearray(b"start\r\n")
    while (line := stream.readline(MAX_HEAD_BYTES - len(head))) not in (b"\r\n", b"\n"):
        if not line:
            return None
        head += line
    return StatusAndHeadersParser([], verify=False).parse(io.BytesIO(head))


class Block:
    """One record, whose first line has been read. Raises EOFError if the file ends inside it."""

    def __init__(self, stream: io.BufferedReader, first_line: bytes) -> None:
        self._stream = stream
        self.headers: Any = read_head(stream) if starts_record(first_line) else None
        if self.headers is None:
            is_cut = b"WARC/".startswith(first_line[:5]) and not stream.peek(1)
            raise EOFError if is_cut else DamageError
        if not re.fullmatch(r"[0-9]{1,18}", length := self.field("Content-Length")):
            raise DamageError
        self.left = int(length)

    def field(self, name: str) -> str:
        return str(self.headers.get_header(name, ""))

    def readline(self, size: int, /) -> bytes:
        line = self._stream.readline(min(size, self.left))
        self.left -= len(line)
        return line

    def read(self, size: int) -> bytes:
        size = min(size, self.left)
        data = self._stream.read(size)
        if len(data) < size:
            raise EOFError
        self.left -= size
        return data

    def finish(self) -> None:
        """Pass over the rest, and check that the record ends where it says."""
        while self.left:
            self.read(_PIECE_BYTES)
        if (end := self._stream.readline(2)) not in (b"\r\n", b"\n"):
            raise EOFError if end in (b"", b"\r") else DamageError


class ArcBlock(Block):
    """A record of ARC, the format before WARC. Its head is one line, and it is always a reply."""

    def __init__(self, stream: io.BufferedReader, first_line: bytes) -> None:
        from warcio.statusandheaders import StatusAndHeaders

        self._stream = stream
        line = first_line if first_line.endswith(b"\n") else first_line + stream.readline(_MAX_ARC_HEAD_BYTES)
        if not (line.endswith(b"\n") and (head := _ARC_HEAD.fullmatch(line))):
            raise DamageError
        url = head[1].decode(errors="replace")
        self.headers = StatusAndHeaders("", [("WARC-Type", "response"), ("WARC-Target-URI", url)])
        self.left = int(head[2])

    def finish(self) -> None:
        """Writers differ on the newline after a record, so only the next head can show a wrong length."""
        while self.left:
            self.read(_PIECE_BYTES)
