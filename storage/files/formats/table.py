"""CSV, separated by commas, semicolons or tabs, with a header or without one."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain

from storage.files.formats.grid import (
    CONTENT,
    LINES_ABOVE_HEADER,
    Line,
    Start,
    find_start,
    grid_rows,
    names_of,
    no_content_column,
    url_columns,
)
from storage.files.layout import Layout
from storage.files.rows import Place, Row
from storage.files.streams import MAX_LINE, MAX_SEPARATORS, RefusedLine, Stream, first_lines

MAX_LINES_IN_ROW = 200_000

_DELIMITERS = "\t;,"
_LOOKED_AT = 8192
_NOT_A_ROW = re.compile(r'\ufeff?"?sep=.?"?[,;\s]*$|#\s+[^,;\t]*$|#\s*https?:|```\w*\s*$', re.IGNORECASE)
_LABEL_OR_URL = re.compile(r"[^\W\d_][^=?_%()]{0,60}|https?://\S+")


def matches(start: str, layout: Layout) -> bool:
    """For a file whose name does not tell. Prose has commas too, and so have some URLs."""
    lines = start.splitlines()[: LINES_ABOVE_HEADER + 1]
    delimiter, found = _dialect(lines, layout)
    if found is None:
        return False
    rows = [cells for line in lines[found.row :] if any(cells := _cells(line, delimiter))]
    if found.has_header:
        names = set(names_of(rows.pop(0)))
        if found.known_names > 1 and not CONTENT.isdisjoint(names):
            return True
    rows = [cells for cells in rows if url_columns(cells)]
    if 2 * len(rows) <= sum(bool(line.strip()) for line in lines) - found.has_header - min(found.row, 3):
        return False
    if found.known_names or layout.columns:
        return True
    labelled = [cells for cells in rows if len(cells) > 1 and _LABEL_OR_URL.fullmatch(cells[-1])]
    return 2 * len(labelled) > len(rows) or (delimiter == "\t" and any(all(c[:2]) and c[1:] for c in rows))


def read(stream: Stream, name: str) -> Iterator[Row]:
    # A cell may hold a whole page, and the module's own limit is 128 KB.
    csv.field_size_limit(MAX_LINE)
    lines = stream.list_lines(name)
    head = first_lines(lines, LINES_ABOVE_HEADER + 1)
    delimiter, start = _dialect(head, stream.layout)
    if start is not None:
        records = _records(chain(head[start.row :], lines), delimiter, name, start.row)
        yield from grid_rows(records, start.has_header, stream.layout)
    elif head and isinstance(head[-1], RefusedLine):
        yield Row(Place(name, len(head)), problem=str(head[-1]))
    elif any(map(str.strip, head)):
        yield Row(Place(name, 1), problem=str(no_content_column()))


class _Feed:
    """Lines for the CSV reader, which on its own would gather a row of any size."""

    def __init__(self, lines: Iterator[str], number: int, delimiter: str) -> None:
        self._quoted = re.compile(rf'((?:^|(?<={delimiter})) *+"(?:[^"]|"")*+"?) *')
        self._lines = lines
        self.number = number
        self.start_row()

    def start_row(self) -> None:
        self._size = self._separators = 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = next(self._lines)
        self.number += 1
        if isinstance(line, RefusedLine):
            raise OverflowError(line)
        if not self._size:
            line = "\n" if _NOT_A_ROW.match(line, 0, _LOOKED_AT) else line
            if (
                len(line) < _LOOKED_AT and '" ' in line
            ):  # The strict reader refuses spaces after a quoted cell.
                line = self._quoted.sub(r"\1", line)
        else:
            self._separators += sum(map(line.count, _DELIMITERS)) + MAX_SEPARATORS // MAX_LINES_IN_ROW
        self._size += len(line)
        if self._size > MAX_LINE or self._separators > MAX_SEPARATORS:
            raise OverflowError("This row is too large. It may have a quote that is never closed.")
        return line


def _records(lines: Iterator[str], delimiter: str, name: str, skipped: int) -> Iterator[Line | Row]:
    feed = _Feed(lines, skipped, delimiter)
    # Strict, or one unclosed quote would silently swallow the rows after it.
    reader = csv.reader(feed, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = feed.number + 1
        feed.start_row()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except OverflowError as error:
            yield Row(Place(name, line), problem=str(error))
        except csv.Error as error:
            yield Row(Place(name, line), problem=f"The quotes in this row do not match: {error}.")
        else:
            if any(cells):
                yield Place(name, line), [cell.strip() for cell in cells]


def _dialect(head: Sequence[str], layout: Layout) -> tuple[str, Start | None]:
    """The delimiter that brings out the most names of columns, or else splits the most rows."""

    def tried(delimiter: str) -> tuple[tuple[int, float], str, Start | None]:
        rows = [_cells(line, delimiter) for line in head]
        start = find_start(rows, layout)
        if start is None:
            return (-1, 0), delimiter, None
        if start.known_names and len(rows[start.row]) > 1:
            return (start.known_names, 1), delimiter, start
        rows = [cells for cells in rows[start.row :] if any(cells)]
        split = sum(len(cells) > 1 for cells in rows)
        if start.known_names:  # A lone "Links" is a title only if most rows below it are split.
            return (0, len(rows) / 2), delimiter, start
        return (0, split), delimiter, start

    def merit(trial: tuple[tuple[int, float], str, Start | None]) -> tuple[tuple[int, float], bool]:
        score, delimiter, start = trial
        # Where nothing is split, the comma is the best guess for the rows further down.
        return score, delimiter == "," and (not score[1] or bool(start and start.known_names))

    return max(map(tried, _DELIMITERS), key=merit)[1:]


def _cells(line: str, delimiter: str) -> list[str]:
    if isinstance(line, RefusedLine) or _NOT_A_ROW.match(line, 0, _LOOKED_AT):
        return []
    cells = next(csv.reader([line[:_LOOKED_AT].rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]
