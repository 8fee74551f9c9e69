"""One URL a line. Blank lines and lines that start with # are skipped."""

import re
from collections.abc import Iterator

from storage.files.lines import line_problem
from storage.files.rows import Place, Row, url_row
from storage.files.streams import Stream

_TITLE = re.compile(r"[^./]*|(?![^/]*://)[^\s./]+ .*")
_LONGEST = 8192
_URL = re.compile(r"https?://\S*|(?:[\w-]+\.)+(?:[^\W\d_]{2,}|\d+:\d+)(?::\d+)?(?:[/?#]\S*)?", re.IGNORECASE)


def looks_like_url(text: str) -> bool:
    return _URL.fullmatch(text, 0, _LONGEST) is not None


def matches(start: str) -> bool:
    """Most lines must be URLs: a list may have a typing error, and prose may cite an address."""
    entries = [_entry(line) for line in start.splitlines() if _entry(line)]
    if len(entries) > 2 and _TITLE.fullmatch(entries[0]):
        del entries[0]
    urls = [entry for entry in entries if looks_like_url(entry)]
    return 2 * sum(map(len, urls)) > sum(map(len, entries))


def read(stream: Stream, name: str) -> Iterator[Row]:
    is_first = True
    for number, line in enumerate(stream.list_lines(name), 1):
        if entry := _entry(line):
            if problem := line_problem(line):
                yield Row(Place(name, number), problem=problem)
            elif is_first and not entry.startswith("localhost") and _TITLE.fullmatch(entry, 0, _LONGEST):
                stream.layout.warn(f"{Place(name, number)} is not a URL, and was taken for a title.")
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
