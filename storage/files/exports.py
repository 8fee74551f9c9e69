"""Records as CSV, JSON Lines or bookmarks that are safe in a spreadsheet, a browser and a terminal."""

import csv
import html
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from storage.files.cells import Cell

Record = Mapping[Any, Any]

BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel does not read UTF-8."""

# Control characters and direction overrides could redraw or disguise a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")
_SIGN = "[=+@＝＋－＠-]"
# Where Excel's separator is a semicolon, one inside a cell starts a new cell, whatever the quotes.
_BEFORE_FORMULA = re.compile(rf'^(?=\s*{_SIGN})|(?<=;)(?="*{_SIGN})')
_GUARD = re.compile(f"'(?:(?<=^')(?=\\s*{_SIGN})|(?<=;')(?=\"*{_SIGN}))")
_NUMBER = re.compile(r"[+-](?:[0-9][0-9.,]*(?:[eE][+-]?[0-9]+|%)?)?")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE)
_BOOKMARKS_START = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
<DL><p>
"""


def printable(text: str) -> str:
    """One line that is safe to show, whoever wrote the text."""
    return _UNPRINTABLE.sub(" ", text)


def csv_lines(records: Iterable[Record], columns: Sequence[str]) -> Iterator[str]:
    """The header comes first."""
    return csv_of_rows(columns, ([record[name] for name in columns] for record in records))


def csv_of_rows(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line, lineterminator="\n")
    for cells in chain([header], rows):
        writer.writerow(map(_csv_cell, cells))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def looks_like_formula(text: str) -> bool:
    return _BEFORE_FORMULA.match(text) is not None


def unguarded(cell: str) -> str:
    """A CSV cell without the apostrophes that kept it from being a formula."""
    return _GUARD.sub("", cell)


def json_lines(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        line = json.dumps(dict(record), ensure_ascii=False)
        # JSON lets some control characters stand unescaped, and a terminal would obey them.
        yield (line if line.isprintable() else json.dumps(dict(record))) + "\n"


def is_web_address(url: str) -> bool:
    return _WEB_ADDRESS.match(url) is not None


def bookmark_lines(records: Iterable[Record]) -> Iterator[str]:
    """A folder for each category, then the pages that have none. Each web address stands once."""
    folders: dict[str, list[str]] = {}
    seen = set()
    for record in records:
        if is_web_address(url := record["url"]) and url not in seen:
            seen.add(url)
            link = f'<DT><A HREF="{_markup(url)}">{_markup(record["title"] or url)}</A>\n'
            folders.setdefault(record["category"] or "", []).append(link)
    loose = folders.pop("", [])
    # Browsers read this format a line at a time, and some of them only in capitals.
    yield _BOOKMARKS_START
    for category in sorted(folders, key=str.casefold):
        yield f"    <DT><H3>{_markup(category)}</H3>\n    <DL><p>\n"
        yield from (f"        {link}" for link in folders[category])
        yield "    </DL><p>\n"
    yield from (f"    {link}" for link in loose)
    yield "</DL><p>\n"


def _markup(text: str) -> str:
    # Chromium's importer knows few character references, and not the one that `html` has for an apostrophe.
    return html.escape(printable(text), quote=False).replace('"', "&quot;")


def _csv_cell(value: object) -> object:
    if isinstance(value, Cell):
        return _own_cell(value.plain)
    return _guarded(value) if isinstance(value, str) else value


def _own_cell(value: object) -> object:
    """The user's own text keeps its lines, each of which could start a row, and a number keeps its sign."""
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return value
    return "\n".join(map(_guarded, _LINE_BREAK.split(value)))


def _guarded(line: str) -> str:
    return _BEFORE_FORMULA.sub("'", printable(line))
