"""CSV, with a header that names its columns, or without one: a URL, then a label."""

import csv
from collections.abc import Iterator
from itertools import chain, islice

from storage.files.formats.records import FIELDS, record_row
from storage.files.formats.url_list import looks_like_url
from storage.files.rows import Place, Row
from storage.files.streams import NOT_UTF8, Stream, is_decoded

_CONTENT_COLUMNS = {"url", "html", "text"}
_DELIMITERS = ",;\t"
_LARGEST_CELL = 2**31 - 1
_LINES_ABOVE_HEADER = 20


def matches(start: str) -> bool:
    return "url" in _names(start.partition("\n")[0])


def read(stream: Stream, name: str) -> Iterator[Row]:
    # A cell may hold a whole page, and the module's own limit is 128 KB.
    csv.field_size_limit(_LARGEST_CELL)
    lines = stream.lines()
    skipped, first_line = _find_start(lines)
    if first_line is None:
        if skipped:
            yield Row(Place(name, 1), problem='The header has no "url", "html" or "text" column.')
        return
    delimiter = _delimiter(first_line)
    # Strict, or one unclosed quote would silently swallow the rows after it.
    reader = csv.reader(chain([first_line], lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    has_header = not _CONTENT_COLUMNS.isdisjoint(_names(first_line))
    header: list[str] = []
    while True:
        place = Place(name, skipped + reader.line_num + 1)
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            yield Row(place, problem=f"The quotes in this row do not match: {error}.")
            continue
        if has_header and not header:
            header = [cell.lower() for cell in cells]
            if twice := [field for field in FIELDS if header.count(field) > 1]:
                yield Row(place, problem=f'The header has more than one "{twice[0]}" column.')
                return
        elif any(cells) and not _repeats(header, cells):
            yield _row(place, header, cells)


def _find_start(lines: Iterator[str]) -> tuple[int, str | None]:
    """Pass over a title, notes or Excel's `sep=` line. Gives their count, and the table's first line."""
    skipped, has_title = 0, False
    for line in islice(lines, _LINES_ABOVE_HEADER + 1):
        names = _names(line)
        if _CONTENT_COLUMNS.intersection(names) or (looks_like_url(names[0]) and not has_title):
            return skipped, line
        skipped += 1
        has_title = has_title or (any(names) and not names[0].startswith("sep="))
        if "label" in names:  # This was the header, and a cell below it that says "text" is a value.
            break
    return skipped, None


def _repeats(header: list[str], cells: list[str]) -> bool:
    """Files that were joined have their header again."""
    return header == [cell.lstrip("\ufeff").lower() for cell in cells]


def _row(place: Place, header: list[str], cells: list[str]) -> Row:
    if not all(map(is_decoded, cells)):
        return Row(place, problem=NOT_UTF8)
    if header and any(cells[len(header) :]):
        return Row(place, problem="This row has more cells than the header. Put quotes around its text.")
    named = zip(header or ("url", "label"), cells, strict=False)
    return record_row(place, {column: cell for column, cell in named if cell})


def _names(line: str) -> list[str]:
    return [name.strip().strip('"').strip().lower() for name in line.split(_delimiter(line))]


def _delimiter(first_line: str) -> str:
    return max(_DELIMITERS, key=first_line.count)
