"""CSV, separated by commas, semicolons or tabs, with a header or without one."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain

from classifier.errors import InputError
from storage.files.formats.grid import (
    CONTENT,
    LINES_ABOVE_HEADER,
    Start,
    assign,
    find_start,
    grid_rows,
    names_of,
    no_content_column,
    url_columns,
)
from storage.files.formats.quoting import DELIMITERS, Shape, loose_cells, records
from storage.files.layout import Layout
from storage.files.rows import Place, Row
from storage.files.streams import MAX_LINE, RefusedLine, Stream, first_lines

_LABEL_OR_URL = re.compile(r"[^\W\d_][^=?_%()]{0,60}|https?://\S+")


def matches(start: str, layout: Layout) -> bool:
    """For a file whose name does not tell. Prose has commas too, and so have some URLs."""
    lines = start.splitlines()[: LINES_ABOVE_HEADER + 1]
    delimiter, found = _dialect(lines, layout)
    if found is None:
        return False
    rows = [cells for line in lines[found.row :] if any(cells := loose_cells(line, delimiter))]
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
        head = head[start.row :]
        shape = _shape(head, delimiter, start.has_header, stream.layout)
        found = records(chain(head, lines), shape, Place(name, start.row + 1), start.has_header)
        yield from grid_rows(found, start.has_header, stream.layout)
    elif head and isinstance(head[-1], RefusedLine):
        yield Row(Place(name, len(head)), problem=str(head[-1]))
    elif any(map(str.strip, head)):
        yield Row(Place(name, 1), problem=str(no_content_column()))


def _shape(head: Sequence[str], delimiter: str, has_header: bool, layout: Layout) -> Shape:
    rows = [loose_cells(line, delimiter) for line in head]
    header, sample = (rows[0], rows[1:]) if has_header else ([], rows)
    try:
        columns = assign(header, sample, Layout(columns=layout.columns), "")
    except InputError:  # Reading the rows will report it.
        columns = {"text": 0}
    return Shape(delimiter, len(header) or max(map(len, rows), default=1), columns)


def _dialect(head: Sequence[str], layout: Layout) -> tuple[str, Start | None]:
    """The delimiter that brings out the most names of columns, or else splits the most rows."""

    def tried(delimiter: str) -> tuple[tuple[int, float], str, Start | None]:
        rows = [loose_cells(line, delimiter) for line in head]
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

    return max(map(tried, DELIMITERS), key=merit)[1:]
