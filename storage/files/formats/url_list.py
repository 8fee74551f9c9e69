"""One URL a line. Blank lines and lines that start with # are skipped."""

import re
from collections.abc import Iterator

from storage.files.rows import Place, Row, url_row
from storage.files.streams import NOT_UTF8, Stream, is_decoded

_URL = re.compile(r"https?://\S*|(?:[\w-]+\.)+(?:[^\W\d_]{2,}|\d+:\d+)(?::\d+)?(?:[/?#]\S*)?", re.IGNORECASE)


def looks_like_url(text: str) -> bool:
    return _URL.fullmatch(text) is not None


def matches(start: str) -> bool:
    """Most lines must be URLs: a list may have a typing error, and prose may cite an address."""
    entries = [line.strip() for line in start.splitlines() if _is_entry(line)]
    urls = [entry for entry in entries if looks_like_url(entry)]
    return 2 * sum(map(len, urls)) > sum(map(len, entries))


def read(stream: Stream, name: str) -> Iterator[Row]:
    for number, line in enumerate(stream.lines(), 1):
        if _is_entry(line):
            place = Place(name, number)
            yield url_row(place, line.strip()) if is_decoded(line) else Row(place, problem=NOT_UTF8)


def _is_entry(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")
