"""Lines of CSV to cells, so that a stray quote costs only its own row.

Two stray quotes can be valid CSV: one cell that holds all the rows between them. No parser objects to that,
so a row of several lines is compared with the table's other rows.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from classifier.errors import InputError
from storage.files.formats.grid import CONTENT, KNOWN_NAMES, Cells, Line, names_of
from storage.files.formats.plain import looks_like_url
from storage.files.rows import Place, Row
from storage.files.streams import MAX_LINE, MAX_SEPARATORS, READ_ERRORS, RefusedLine

DELIMITERS = "\t;,"
MAX_LINES_IN_ROW = 200_000
MAX_LINES_READ_AGAIN = 1_000_000

_LOOKED_AT = 8192
_LINES_COMPARED = 50
_MAX_LABELS = 10_000
_NOT_A_ROW = re.compile(r'\ufeff?"?sep=.?"?[,;\s]*$|#\s+[^,;\t]*$|#\s*https?:|```\w*\s*$', re.IGNORECASE)
_QUOTED_CELL = {
    delimiter: re.compile(rf'(?:^|(?<={delimiter})) *+"((?:[^"]|"")*+)("?) *') for delimiter in DELIMITERS
}
_NOT_INCHES = re.compile(r'(?<!\d)"')
_UNMATCHED = "The quotes in this row do not match"
_HOW_TO_QUOTE = 'Remove the stray quote, or quote the whole cell and write each " in it as "".'


def loose_cells(line: str, delimiter: str) -> list[str]:
    """The cells at the start of a line, as they would be without any stray quote."""
    if isinstance(line, RefusedLine) or _NOT_A_ROW.match(line, 0, _LOOKED_AT):
        return []
    start = line[:_LOOKED_AT].rstrip("\r\n")
    if '"' in start and len(line) <= _LOOKED_AT:
        start = _QUOTED_CELL[delimiter].sub(lambda cell: cell[0] if cell[2] else cell[1], start)
    cells = next(csv.reader([start], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip().strip('"') for cell in cells]


class Shape:
    """What the rows of a table look like, to tell them from the lines of a text."""

    def __init__(self, delimiter: str, width: int, columns: Mapping[str, int]) -> None:
        self.delimiter = delimiter
        self._width = width
        self._columns = {field: at for field, at in columns.items() if at < width}
        self._labels: set[str] = set()
        self._has_urls = False
        self._spaced_less_unspaced = 0
        self._doubled_quote = re.compile(rf'"[^{delimiter}\r\n]|[^{delimiter}\r\n]"')

    def learn(self, cells: Cells, first_line: str) -> None:
        if len(self._labels) < _MAX_LABELS:
            self._labels.add(self._label(cells))
        self._note_url(cells)
        if '"' not in first_line and self.delimiter in first_line:
            self._spaced_less_unspaced += 1 if self._has_spacing(first_line) else -1

    def _note_url(self, cells: Cells) -> None:
        """Beside content, the column may hold mere names."""
        self._has_urls = self._has_urls or looks_like_url(self._cell(cells, "url"))

    @property
    def _is_spaced(self) -> bool:
        """Prose has a space after each comma, and most tables have none."""
        return self._spaced_less_unspaced > 0

    def has_stray_quote(self, cells: Cells) -> bool:
        """In a URL or a label. A text may well have a single quote."""
        return '"' in self._cell(cells, "url") or bool(_NOT_INCHES.search(self._cell(cells, "label")))

    def holds_rows(self, cells: Cells, lines: Sequence[str], feed: "_Feed") -> bool:
        """Whether `lines`, which were read as the one row `cells`, are really several."""
        if len(self._cell(cells, "url").splitlines()) > 1:
            return True
        # Whoever doubled a quote in it meant the cell. In rows, two quotes can only be an empty cell.
        if any('"' in cell and "\n" in cell and self._doubled_quote.search(cell) for cell in cells):
            return False
        self._note_url(cells)
        lines = list(islice(filter(str.strip, lines), _LINES_COMPARED))
        split = [(line, loose_cells(line, self.delimiter)) for line in lines if self.delimiter in line]
        own = self._label(cells)
        may_be_spaced = (
            self._is_spaced
            or len(own.splitlines()) > 1
            or (own and sum(self._label(row) == own for _, row in split) > 2)
        )
        rows = [
            row for line, row in split if self._fits(row) and (may_be_spaced or not self._has_spacing(line))
        ]
        if len(rows) < 2 or 2 * len(rows) <= len(lines):
            return False
        if sum(looks_like_url(self._cell(row, "url")) for row in rows) > 1:
            return True
        if "label" not in self._columns:
            start_alike = len({row[0].isdecimal() for row in rows}) == 1 and all(row[0] for row in rows)
            return len(rows) == len(lines) > 2 and start_alike
        below = csv.reader(feed.peek(_LINES_COMPARED), delimiter=self.delimiter, skipinitialspace=True)
        known = self.labels_near(lines)
        with suppress(csv.Error):
            known.update(self._label(row) for row in below if self._fits(row))
        # One of them is the label that the row has in either reading.
        labels = [label for row in rows if (label := self._label(row))]
        if own in labels:
            labels.remove(own)
            known.add(own)
        return not known.isdisjoint(labels)

    def starts_row(self, line: str, labels: set[str]) -> bool:
        cells = loose_cells(line, self.delimiter)
        quoted = list(_QUOTED_CELL[self.delimiter].finditer(line))
        if isinstance(line, RefusedLine) or len(line) > _LOOKED_AT or not all(cell[2] for cell in quoted):
            return True  # Only the reader can tell where it ends.
        if looks_like_url(self._cell(cells, "url")):
            return True
        is_like_prose = not (quoted or self._is_spaced) and self._has_spacing(line)
        return self._fits(cells) and (not is_like_prose or self._label(cells) in labels)

    def labels_near(self, lines: Sequence[str]) -> set[str]:
        """Those of the rows so far, and the words that stand in their place in more than one of `lines`."""
        rows = (loose_cells(line, self.delimiter) for line in lines)
        counts = Counter(self._label(row) for row in rows if self._fits(row))
        repeated = {label for label, count in counts.items() if count > 1 and label[:1].isalpha()}
        return (self._labels | repeated) - {""}

    def _fits(self, cells: Cells) -> bool:
        if any(cells[self._width :]):
            return False
        if looks_like_url(self._cell(cells, "url")):
            return True
        if self._has_urls or CONTENT.intersection(self._columns) == {"url"}:
            return False
        has_content = any(self._cell(cells, field) for field in CONTENT)
        return has_content and len(cells) > max(self._columns.values())

    def _has_spacing(self, line: str) -> bool:
        return f"{self.delimiter} " in line

    def _label(self, cells: Cells) -> str:
        return self._cell(cells, "label")[:100].casefold()

    def _cell(self, cells: Cells, field: str) -> str:
        at = self._columns.get(field, len(cells))
        return cells[at] if at < len(cells) else ""


class _Feed:
    """Lines for the CSV reader, which on its own would gather a row of any size, and cannot go back."""

    def __init__(self, lines: Iterator[str], number: int, delimiter: str) -> None:
        self._quoted = _QUOTED_CELL[delimiter]
        self._lines = lines
        self._ahead: deque[str] = deque()
        self._read_again = 0
        self.number = number
        self.damage: Exception | None = None
        """What ended the lines. It waits until those before it are read."""
        self.start_row()

    def start_row(self) -> None:
        self.row: list[str] = []
        self._size = self._separators = 0

    def peek(self, count: int) -> list[str]:
        """Fewer if they are long."""
        size = 0
        while len(self._ahead) < count and size < MAX_LINE and (line := self._new_line()) is not None:
            self._ahead.append(line)
            size += len(line)
        return list(islice(self._ahead, count))

    def take(self) -> str:
        if (line := self._ahead.popleft() if self._ahead else self._new_line()) is None:
            raise StopIteration
        self.number += 1
        return line

    def back_to_second_line(self) -> None:
        again = self.row[1:]
        self._ahead.extendleft(reversed(again))
        self.number -= len(again)
        # Or a file in which each line opens a quote would take quadratic time.
        self._read_again += len(again) + self._size // 100
        if self._read_again > MAX_LINES_READ_AGAIN + 100 * self.number:
            raise InputError(f"Too many quotes do not match, so line {self.number} and on were not read.")

    def _new_line(self) -> str | None:
        try:
            return None if self.damage else next(self._lines, None)
        except (InputError, *READ_ERRORS) as error:
            self.damage = error
            return None

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        self.row.append(line := self.take())
        if isinstance(line, RefusedLine):
            if not self._size:
                raise OverflowError(line)
        elif self._size:
            self._separators += sum(map(line.count, DELIMITERS)) + MAX_SEPARATORS // MAX_LINES_IN_ROW
        elif _NOT_A_ROW.match(line, 0, _LOOKED_AT):
            line = "\n"
        elif len(line) < _LOOKED_AT and '" ' in line:  # The strict reader refuses spaces after a quoted cell.
            line = self._quoted.sub(r'"\1\2', line)
        self._size += len(line)
        if isinstance(line, RefusedLine) or self._size > MAX_LINE or self._separators > MAX_SEPARATORS:
            raise OverflowError("This row is too large. It may have a quote that is never closed.")
        return line


def records(lines: Iterator[str], shape: Shape, first: Place, has_header: bool) -> Iterator[Line | Row]:
    """`lines` start at `first`. A Row is a problem."""
    feed = _Feed(lines, (first.line or 1) - 1, shape.delimiter)
    # Strict, or an unclosed quote would silently swallow the rows after it.
    reader = csv.reader(feed, delimiter=shape.delimiter, skipinitialspace=True, strict=True)
    while feed.peek(1):
        place = Place(first.file, feed.number + 1)
        feed.start_row()
        try:
            cells = [cell.strip() for cell in next(reader)]
            problem = _misreading(cells, feed, shape, is_header=has_header and place == first)
        except OverflowError as error:
            problem = str(error)
        except csv.Error:
            problem = f"{_UNMATCHED}. {_HOW_TO_QUOTE}"
        if not problem:
            shape.learn(cells, feed.row[0])
            yield place, cells
        elif has_header and place == first:
            yield Row(place, problem=f"{problem} It is the header, so the file was not read.")
            return
        else:
            last = feed.number if isinstance(feed.row[0], RefusedLine) else _leave_row(feed, shape)
            lost = f" Lines {place.line} to {last} were left out." if last != place.line else ""
            yield Row(place, problem=problem + lost)
    if feed.damage:
        raise feed.damage


def _misreading(cells: Cells, feed: _Feed, shape: Shape, *, is_header: bool) -> str | None:
    if len(feed.row) > 1:
        if shape.holds_rows(cells, feed.row, feed):
            return f"{_UNMATCHED}: one would take in the rows down to line {feed.number}. {_HOW_TO_QUOTE}"
    elif feed.row[0].count('"') % 2:
        names = names_of([cell.strip('"') for cell in cells if '"' in cell])
        if not KNOWN_NAMES.isdisjoint(names) if is_header else shape.has_stray_quote(cells):
            return f"{_UNMATCHED}. {_HOW_TO_QUOTE}"
    return None


def _leave_row(feed: _Feed, shape: Shape) -> int:
    """Gives the bad row's last line. It may be a text of several, and these must not pass for rows."""
    feed.back_to_second_line()
    labels = shape.labels_near(feed.peek(_LINES_COMPARED))
    last = feed.number
    while (ahead := feed.peek(1)) and not shape.starts_row(ahead[0], labels):
        if any(loose_cells(feed.take(), shape.delimiter)):
            last = feed.number
    return last
