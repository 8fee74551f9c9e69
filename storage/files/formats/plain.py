"""The simple formats: a saved page, a PDF, a text, JSON Lines and a list of URLs."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import partial

from classifier.formats.pdf import MAX_PDF_BYTES, check_pdf
from classifier.html.decoding import decode_html
from storage.files.rows import AnyRow, Place, RawRow, Row, record_row, url_row
from storage.files.streams import UNDECODED, RefusedLine, Stream, line_problem

HTML_ENDINGS = (".html", ".htm", ".xhtml")

TEXT_ENDINGS = (".txt", ".md")

_ARRAY_START = re.compile(rb"\s*\[\s*(?:\{|$)")

_TITLE = re.compile(r"[^./]*|(?![^/]*://)[^\s./]+ .*")
_LONGEST = 8192
_URL = re.compile(r"https?://\S*|(?:[\w-]+\.)+(?:[^\W\d_]{2,}|\d+:\d+)(?::\d+)?(?:[/?#]\S*)?", re.IGNORECASE)


def read_html(stream: Stream, name: str) -> Iterator[Row]:
    yield Row(Place(name), url=name, html=stream.whole())


def read_pdf(stream: Stream, name: str) -> Iterator[Row]:
    check_pdf(data := stream.read(MAX_PDF_BYTES + 1))
    yield Row(Place(name), url=name, pdf=data)


def read_text(stream: Stream, name: str) -> Iterator[Row]:
    content, encoding = stream.whole(), stream.encoding
    text = content.decode(encoding, "replace") if encoding else decode_html(content, "text/plain")
    yield Row(Place(name), url=name, text=text, is_raw_text=True)


def read_json_lines(stream: Stream, name: str) -> Iterator[AnyRow]:
    for number, line in enumerate(stream.utf8_lines(), 1):
        if isinstance(line, RefusedLine):
            yield Row(Place(name, number), problem=str(line))
        elif number == 1 and _ARRAY_START.match(line):
            yield Row(Place(name, 1), problem="This is a JSON array. Write one object on each line instead.")
            return
        elif not line.isspace():
            yield RawRow(line, partial(_json_row, Place(name, number), stream.layout.columns))


def _json_row(place: Place, columns: Mapping[str, str], data: bytes) -> Row | None:
    try:
        line = data.decode()
    except UnicodeDecodeError:
        return Row(place, problem=UNDECODED)
    if line.isspace():
        return None
    try:
        record = json.loads(line.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        return Row(place, problem=f"This line is not valid JSON: {getattr(error, 'msg', 'it is too large')}.")
    if not isinstance(record, dict):
        return Row(place, problem="This line is not a JSON object. JSON Lines has one object on each line.")
    if isinstance(record.get("markdown"), str) and "text" not in map(str.lower, record):
        record["text"] = record.pop("markdown")  # Or the pages of an export would be fetched again.
    return record_row(place, record, columns)


def looks_like_url(text: str) -> bool:
    return _URL.fullmatch(text, 0, _LONGEST) is not None


def is_url_list(start: str) -> bool:
    """Most lines must be URLs: a list may have a typing error, and prose may cite an address."""
    entries = [_entry(line) for line in start.splitlines() if _entry(line)]
    if len(entries) > 2 and _TITLE.fullmatch(entries[0]):
        del entries[0]
    urls = [entry for entry in entries if looks_like_url(entry.strip('"'))]
    return 2 * sum(map(len, urls)) > sum(map(len, entries))


def read_urls(stream: Stream, name: str) -> Iterator[Row]:
    """One a line. Blank lines and lines that start with # are skipped."""
    is_first = True
    for number, line in enumerate(stream.list_lines(name), 1):
        if entry := _entry(line):
            if problem := line_problem(line):
                yield Row(Place(name, number), problem=problem)
            elif is_first and not entry.startswith("localhost") and _TITLE.fullmatch(entry, 0, _LONGEST):
                stream.layout.warn(f"{Place(name, number)} is not a URL, and was taken for a title.")
            elif entry.count('"') % 2:
                yield Row(Place(name, number), problem="This line has a stray quote. Remove it.")
            else:
                yield url_row(Place(name, number), entry)
            is_first = False


def _entry(line: str) -> str:
    """Without the quotes, brackets or bullet that a pasted URL brings along."""
    entry = line.lstrip("\ufeff").strip()
    if entry.startswith(("- ", "* ", "• ")):
        entry = entry[2:].lstrip()
    if entry[:1] + entry[-1:] in ('""', "<>"):
        entry = entry[1:-1].strip()
    return "" if entry.startswith(("#", "```")) else entry
