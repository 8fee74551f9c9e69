"""Adds records to a WARC file. All that it ever removes is a last record of its own that was cut short."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple

from classifier.errors import InputError, SkimhoundError
from classifier.formats.codings import GZIP_START
from storage.files.warc.records import Block, DamageError, next_line

_PIECE_BYTES = 1 << 16
_OUR_INFO = b"software: Skimhound\r\nformat: WARC File Format 1.1\r\n"
# Named one by one, so that no cookie or credential can be among them.
_KEPT_HEADERS = ("Content-Type", "Date", "ETag", "Last-Modified", "X-Robots-Tag")


class Record(NamedTuple):
    id: str
    data: bytes


def response_record(url: str, status: int, headers: Mapping[str, str], body: bytes) -> Record:
    """`body` is whole and decompressed. Header names are in lower case."""
    from warcio.statusandheaders import StatusAndHeaders

    lines = [
        (name, " ".join(value.split())) for name in _KEPT_HEADERS if (value := headers.get(name.lower()))
    ]
    phrase = next((known.phrase for known in HTTPStatus if known == status), "OK")
    head = StatusAndHeaders(f"{status} {phrase}", [*lines, ("Content-Length", str(len(body)))], "HTTP/1.1")
    return _record(re.sub(r"^(\w+://)[^/]*@", r"\1", url), "response", body, http_headers=head)


def _record(url: str, kind: str, payload: bytes, **options: Any) -> Record:
    from warcio.warcwriter import BufferWARCWriter

    writer = BufferWARCWriter(gzip=False, warc_version="1.1")
    record = writer.create_warc_record(url, kind, io.BytesIO(payload), len(payload), **options)
    writer.write_record(record)
    return Record(record.rec_headers.get_header("WARC-Record-ID"), writer.get_contents())


class WarcWriter:
    """Making one checks the file, and changes nothing. Those that share a file must take turns to append."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._end = 0
        self._is_gzip = path.suffix.lower() == ".gz"
        self._is_ours = False
        self._written_ids: set[str] = set()
        try:
            if not path.parent.is_dir():
                raise InputError(f"The WARC file {path} cannot be made: there is no folder {path.parent}.")
            if path.exists() and not path.is_file():
                raise InputError(f"{path} is not a WARC file. Give --warc the name of a file.")
            if not os.access(path if path.exists() else path.parent, os.W_OK):
                raise InputError(f"The WARC file {path} cannot be written: permission denied.")
            if path.exists():
                with path.open("rb") as file:
                    self._catch_up(file)
        except OSError as error:
            raise InputError(f"The WARC file {path} cannot be opened: {error.strerror}.") from error

    def append(self, records: Iterable[Record]) -> None:
        """A record that the file has already, as it may after a kill, is not written again."""
        try:
            with self._path.open("a+b") as file:
                self._catch_up(file)
                file.truncate(self._end)
                if not self._is_ours:
                    self._write(file, _record("", "warcinfo", _OUR_INFO))
                    self._is_ours = True
                for record in records:
                    if record.id not in self._written_ids:
                        self._write(file, record)
        except OSError as error:
            raise SkimhoundError(
                f"The WARC file {self._path} cannot be written: {error.strerror}. "
                "Run the same command again when it can be: nothing is lost."
            ) from error

    def _write(self, file: io.BufferedRandom, record: Record) -> None:
        self._end += file.write(gzip.compress(record.data, 6) if self._is_gzip else record.data)
        file.flush()

    def _catch_up(self, file: Any) -> None:
        """Find the end of the last whole record, from where it was last seen."""
        size = file.seek(0, os.SEEK_END)
        if size < self._end:  # It was moved away, or replaced.
            self._end, self._is_ours = 0, False
        if size and not self._end:
            file.seek(0)
            self._is_gzip = file.read(2) == GZIP_START
        try:
            while file.seek(self._end) < size:
                stream = io.BufferedReader(_Member(file)) if self._is_gzip else file
                self._written_ids |= set(self._record_ids(stream))
                self._end = file.tell()
        except (EOFError, DamageError, zlib.error) as error:
            if isinstance(error, EOFError) and self._is_ours and not self._has_later_record(file):
                return
            state = "is a damaged WARC file" if self._end else "is not a WARC file, or is damaged"
            raise InputError(
                f"{self._path} {state}. It is left as it is: give --warc another file."
            ) from None

    def _record_ids(self, stream: Any) -> Iterator[str]:
        """Of one record in a plain file, or of all in one gzip member."""
        while line := next_line(stream):
            block = Block(stream, line)
            is_ours = block.field("WARC-Type") == "warcinfo" and block.read(len(_OUR_INFO)) == _OUR_INFO
            block.finish()
            if stream.readline(2) not in (b"\r\n", b"\n"):
                raise DamageError if stream.peek(1) else EOFError
            self._is_ours |= is_ours
            yield block.field("WARC-Record-ID")
            if not self._is_gzip:
                return

    def _has_later_record(self, file: Any) -> bool:
        """A wrong length makes a record in the middle look like a cut last one."""
        start = b"\x1f\x8b\x08\x00" if self._is_gzip else b"\r\n\r\nWARC/1.1\r\nWARC-"
        file.seek(self._end + 1)
        return any(start in piece for piece in _overlapping_pieces(file))


def _overlapping_pieces(file: Any) -> Iterator[bytes]:
    piece = b""
    while more := file.read(_PIECE_BYTES):
        yield (piece := piece[-32:] + more)


class _Member(io.RawIOBase):
    """One gzip member, decompressed. At its end, the file stands just after it."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._inflater = zlib.decompressobj(31)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not (data or self._inflater.eof):
            packed = self._inflater.unconsumed_tail or self._file.read(_PIECE_BYTES)
            data = self._inflater.decompress(packed, len(buffer))
            if self._inflater.eof:
                self._file.seek(-len(self._inflater.unused_data), os.SEEK_CUR)
            elif not (packed or data):
                raise EOFError
        buffer[: len(data)] = data
        return len(data)
