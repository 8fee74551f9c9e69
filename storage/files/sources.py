"""The one reader of sources: URLs, files, folders and standard input."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path

from classifier.errors import InputError
from classifier.formats.reading import PDF, format_of
from classifier.urls import user_url, without_login
from storage.files.folders import labelled_files
from storage.files.formats import bookmarks, feeds, json_bookmarks, plain, store, table, workbook
from storage.files.formats.plain import looks_like_url
from storage.files.layout import AUTOMATIC, Layout
from storage.files.rows import AnyRow, Place, Row, decoded_rows
from storage.files.streams import READ_ERRORS, Stream, decompressed, ending_of
from storage.files.warc import reader as warc
from storage.files.warc import wacz

STANDARD_INPUT = "-"
MAX_BAD_ROWS = 1000

_ROWS_BETWEEN_CHECKS = 100
_UNKNOWN_FORMAT = (
    "This is not HTML, PDF, text, JSON Lines, CSV, .xlsx, bookmarks, a web archive or a store: "
    "it has control characters, as a binary file does."
)
_ZIP_START = b"PK\x03\x04"
_URL_START = re.compile(r"[a-z][a-z0-9+.-]+:/|www\.", re.IGNORECASE)

Reader = Callable[[Stream, str], Iterator[AnyRow]]

_BY_ENDING: dict[str, Reader] = {
    **dict.fromkeys(plain.HTML_ENDINGS, plain.read_html),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), plain.read_json_lines),
    ".xlsx": workbook.read,
    ".wacz": wacz.refuse,
    **dict.fromkeys(warc.ENDINGS, warc.read),
    **dict.fromkeys((".csv", ".tsv"), table.read),
}
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_MARKUP = re.compile(r"\A<[!?a-z]|<(?:!doctype html|html|head|body|title)[\s>]", re.IGNORECASE)


def read_sources(sources: Iterable[str | os.PathLike[str]], layout: Layout = AUTOMATIC) -> Iterator[Row]:
    """Stream the rows of all sources, in order. A bad row keeps its place, with a `problem`.

    A source that is missing, or a malformed URL, raises InputError at once, before any work is done.
    """
    return decoded_rows(chain.from_iterable([open_source(os.fspath(source), layout) for source in sources]))


def read_file(path: Path, layout: Layout = AUTOMATIC, name: str | None = None) -> Iterator[AnyRow]:
    """`name` is what the user called the file, if that is not `path`."""
    file = path if path.is_file() else None
    return (replace(row, file=file) for row in _read(path, name or str(path), layout))


def is_pipe(source: str) -> bool:
    """Whether the next row may be long in coming."""
    is_file_or_folder = os.path.isfile(source) or os.path.isdir(source)  # noqa: PTH112, PTH113
    return source == STANDARD_INPUT or (os.path.exists(source) and not is_file_or_folder)  # noqa: PTH110


def no_pages_in(name: str) -> Row:
    """A source without rows is a mistake more often than not, so it must not pass in silence."""
    return Row(Place(name), name, problem="There are no pages in it.")


def unreadable_folder(error: OSError) -> Row:
    name = str(error.filename)
    return Row(Place(name), name, problem=f"The folder cannot be read: {error.strerror}.")


def open_source(source: str, layout: Layout = AUTOMATIC) -> Iterable[AnyRow]:
    """As `read_sources`, but rows may be left to decode."""
    if source == STANDARD_INPUT:
        return _or_problem(_read(None, "standard input", layout), "standard input")
    # os.path answers False where Path raises, as for a URL too long to be a file's name.
    if os.path.isdir(source):  # noqa: PTH112
        return _or_problem(_read_folder(Path(source), layout), source)
    if os.path.exists(source):  # noqa: PTH110
        return _or_problem(read_file(Path(source), layout), source)
    if _URL_START.match(source):
        return [Row(Place(without_login(source)), user_url(source))]
    hint = " If it is a URL, start it with https://." if "/" in source and looks_like_url(source) else ""
    raise InputError(f'There is no file or folder "{without_login(source)}".{hint}')


def _read(path: Path | None, name: str, layout: Layout) -> Iterator[AnyRow]:
    try:
        with (
            path.open("rb") if path else nullcontext(sys.stdin.buffer) as source,
            decompressed(source, layout) as stream,
        ):
            if store.matches(stream):
                if path is None or not path.is_file() or stream.is_compressed:
                    raise InputError("A store cannot be read from a pipe or compressed. Name its own file.")
                yield from store.read_store(path, name)
            elif stream.start.startswith(_ZIP_START):
                is_plain = path is not None and path.is_file() and not stream.is_compressed
                yield from _read_zip(stream, name, path if is_plain else None)
            elif reader := _reader_for(stream, name):
                rows = reader(stream, name)
                yield from _until_hopeless(rows) if stream.is_compressed else rows
            else:
                yield Row(Place(name), name, problem=_UNKNOWN_FORMAT)
    except InputError as error:
        yield Row(Place(name), name, problem=str(error))
    except READ_ERRORS as error:
        cause = getattr(error, "strerror", None) or "it is damaged or cut short"
        yield Row(Place(name), name, problem=f"The file cannot be read: {cause}.")


def _read_zip(stream: Stream, name: str, path: Path | None) -> Iterator[AnyRow]:
    """A ZIP file's list of parts is at its end, so without a `path` all of it must be held in memory."""
    try:
        file = path or io.BytesIO(stream.whole())
    except InputError as error:
        raise InputError(f"{error} Save it as a file that is not gzipped, and name that.") from None
    if wacz.matches(file):
        return _until_hopeless(wacz.read(file, name))
    if isinstance(file, io.BytesIO):
        stream = Stream(io.BytesIO(file.getvalue()), stream.layout)
    if ending_of(name) == ".wacz":
        return wacz.refuse(stream, name)
    return workbook.read(stream, name)


def _until_hopeless(rows: Iterator[AnyRow]) -> Iterator[AnyRow]:
    """A few compressed kilobytes can hold a billion bad lines. While all is well, only some are decoded."""
    bad = unchecked = 0
    for row in rows:
        if not bad and unchecked and not isinstance(row, Row):
            unchecked -= 1
            yield row
        elif checked := row.decoded():
            bad, unchecked = bad + 1 if checked.problem else 0, _ROWS_BETWEEN_CHECKS
            if bad > MAX_BAD_ROWS:
                raise InputError(f"After {MAX_BAD_ROWS:,} bad rows on end, the rest was not read.")
            yield checked


def _read_folder(folder: Path, layout: Layout) -> Iterator[AnyRow]:
    try:
        for path, label in labelled_files(folder):
            yield from (replace(row, label=row.label or label) for row in read_file(path, layout))
    except OSError as error:
        yield unreadable_folder(error)


def _or_problem(rows: Iterator[AnyRow], name: str) -> Iterator[AnyRow]:
    yield next(decoded_rows(rows), None) or no_pages_in(name)
    yield from rows


def _reader_for(stream: Stream, name: str) -> Reader | None:
    """By the file's ending where that settles it, or else by its first bytes. None for an image, say."""
    for module in (warc, bookmarks, json_bookmarks, feeds):
        if module.matches(stream):
            reader: Reader = module.read
            return reader
    if "\0" in stream.start_text[:2]:
        raise InputError("This is not text in UTF-8. Save it as UTF-8, or name its encoding with --encoding.")
    start, ending = stream.start_text, ending_of(name)
    if format_of(stream.start, PDF if ending == ".pdf" else None) == "pdf":
        return plain.read_pdf
    if ending in _BY_ENDING:
        return _BY_ENDING[ending]
    if _BINARY.search(start):
        return None
    if re.match(r'\{\s*"', start):
        return plain.read_json_lines
    if not start.startswith("<") and table.matches(start, stream.layout):
        return table.read
    if ending not in plain.TEXT_ENDINGS and _MARKUP.search(start):
        return plain.read_html
    return plain.read_urls if plain.is_url_list(start) else plain.read_text
