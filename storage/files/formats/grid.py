"""Cells to pages, for CSV and workbooks alike: where a table starts, and which column holds which field."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from classifier.errors import InputError
from storage.files.cells import Cell, InputRow
from storage.files.exports import unguarded
from storage.files.formats.plain import looks_like_url
from storage.files.layout import FIELDS, Layout
from storage.files.rows import NO_PAGE, OTHER_NAMES, Place, Row, record_row
from storage.files.streams import UNDECODED, is_decoded

LINES_ABOVE_HEADER = 20
CONTENT = frozenset({"url", "html", "text"})
KNOWN_NAMES = frozenset(FIELDS).union(*OTHER_NAMES.values())

Cells = Sequence[str]

Line = tuple[Place, Cells]

_SAMPLE_ROWS, _SAMPLE_SIZE = 10, 1 << 16


class Linked(str):
    """A spreadsheet's cell that leads somewhere."""

    target: str


class SheetCells(list[str]):
    """A workbook's row as text, with the cells as they were."""

    sheet: str
    originals: Sequence[Cell] = ()


class Start(NamedTuple):
    row: int
    """The header, or else the first row of data."""
    has_header: bool
    known_names: int = 0


def names_of(cells: Cells) -> list[str]:
    return [" ".join(cell[:200].lstrip("\ufeff").lower().split()).removesuffix(":") for cell in cells]


def url_columns(cells: Cells) -> list[int]:
    """A cell such as "Node.js" counts only if no other is more plainly a URL."""
    found = [at for at, cell in enumerate(cells) if isinstance(cell, Linked) or looks_like_url(cell)]
    return [at for at in found if isinstance(cells[at], Linked) or "/" in cells[at]] or found


def find_start(head: Sequence[Cells], layout: Layout) -> Start | None:
    """Pass over a title and notes. The header is the row that has the most names of columns."""
    known = KNOWN_NAMES.union(name for name in layout.columns.values() if not name.isdecimal())
    best, best_score = None, (0, False)
    for at, cells in enumerate(head):
        names = known.intersection(names_of(cells))
        score = len(names), not names.isdisjoint(FIELDS)
        if score > best_score and (len(names) > 1 or not url_columns(cells)):
            best, best_score = at, score
        if best_score[0] > 1:
            break
    first_url = next((at for at, cells in enumerate(head) if url_columns(cells)), None)
    if best is not None and (first_url is None or _width(head[best]) > 1 or _width(head[first_url]) == 1):
        return Start(best, True, best_score[0])
    if first_url is None:
        return Start(0, False) if any(map(str.isdecimal, layout.columns.values())) else None
    above = next((at for at in reversed(range(first_url)) if any(head[at])), None)
    if above is None:
        return Start(first_url, False)
    if above == best and names_of(head[above])[0] in ("url", "html", "text"):
        return Start(above, True, 1)
    return Start(above, True) if _width(head[above]) > 1 else Start(first_url, False)


def assign(header: Cells, sample: Sequence[Cells], layout: Layout, name: str) -> dict[str, int]:
    """The column of each field. Raises InputError if that is in doubt."""
    names = names_of(header)
    with_urls = next(filter(None, map(_distinct_url_columns, sample)), [])
    columns = {field: _chosen(column, names, sample) for field, column in layout.columns.items()}
    for field in (field for field in FIELDS if field not in columns):
        free = [at for at in range(len(names)) if at not in columns.values()]
        exact = [at for at in free if names[at] == field]
        others = [at for at in free if names[at] in OTHER_NAMES.get(field, ())]
        if field == "url" and with_urls:  # An "Address" may be a street.
            others = [at for at in others if any(at in url_columns(cells) for cells in sample)]
        if len(found := exact or others) > 1:
            raise InputError(f'The header has more than one "{field}" column. {_choose(field, found)}')
        if found:
            columns[field] = found[0]
        if field == "label" and exact and others:
            layout.warn(f'{name}: Of two columns of labels, "label" is used. {_choose(field, others)}')
    if CONTENT.isdisjoint(columns):
        if len(with_urls) > 1:
            raise InputError(f"More than one column holds URLs. {_choose('url', with_urls)}")
        if not with_urls:
            raise no_content_column()
        columns["url"] = with_urls[0]
    if not header:
        spare = {at for cells in sample for at, cell in enumerate(cells) if cell} - set(columns.values())
        if len(spare) < 2:
            columns.setdefault("label", spare.pop() if spare else max(columns.values()) + 1)
    return columns


def _distinct_url_columns(cells: Cells) -> list[int]:
    """A hyperlink over several cells of a row is one URL, and counts for the first."""
    first: dict[str | int, int] = {}
    for at in url_columns(cells):
        first.setdefault(cell.target if isinstance(cell := cells[at], Linked) else at, at)
    return list(first.values())


def no_content_column() -> InputError:
    return InputError(
        'The header has no "url", "html" or "text" column. '
        "Name one with --column url=NAME or --column text=NAME."
    )


def _chosen(column: str, names: list[str], sample: Sequence[Cells]) -> int:
    if column in names:
        return names.index(column)
    if column.isdecimal() and 0 < int(column) <= max(map(len, [names, *sample])):
        return int(column) - 1
    raise InputError(f'There is no column "{column}", which --column names.')


def _choose(field: str, columns: list[int]) -> str:
    return f"Choose with {' or '.join(f'--column {field}={at + 1}' for at in columns[:5])}."


def _width(cells: Cells) -> int:
    return sum(map(bool, cells))


def grid_rows(lines: Iterator[Line | Row], has_header: bool, layout: Layout) -> Iterator[Row]:
    """`lines` start at the header, if there is one. A Row among them is a problem, and is passed on."""
    lines = (line for line in lines if isinstance(line, Row) or any(line[1]))
    ahead = _sample(lines)
    if not ahead:
        return
    if isinstance(first := ahead[0], Row) and has_header:
        yield first
        return
    place = first.place if isinstance(first, Row) else first[0]
    sample = [line[1] for line in ahead if not isinstance(line, Row)]
    typed = [name.lstrip("\ufeff") for name in sample.pop(0)] if has_header else []
    header = names_of(typed)
    try:
        columns = assign(header, sample, layout, place.file)
    except InputError as error:
        yield Row(place, problem=str(error))
        yield from (line for line in ahead if isinstance(line, Row))  # They may be the cause.
        return
    typed = typed or [""] * max(map(len, sample), default=0)
    for line in chain(ahead, lines):
        # Files that were joined have their header again.
        if not isinstance(line, Row) and names_of(line[1]) == header:
            continue
        row, cells = (line, ()) if isinstance(line, Row) else (_row(*line, header, columns), line[1])
        yield replace(row, cells=_as_given(cells, typed)) if layout.keeps_cells else row


def _as_given(cells: Cells, header: Sequence[str]) -> InputRow:
    if isinstance(cells, SheetCells):
        return InputRow(header, cells.originals, cells.sheet)
    # Cells past the last column come from a comma that lacks its quotes.
    last = len(header) - 1
    return InputRow(header, [*map(Cell, cells[:last]), Cell(", ".join(filter(None, cells[last:])))])


def _sample(lines: Iterator[Line | Row]) -> list[Line | Row]:
    taken, size = [], 0
    for line in lines:
        taken.append(line)
        if not isinstance(line, Row):
            size += sum(map(len, line[1]))
        if len(taken) > _SAMPLE_ROWS or size >= _SAMPLE_SIZE:
            break
    return taken


def _row(place: Place, cells: Cells, header: Sequence[str], columns: dict[str, int]) -> Row:
    if not all(map(is_decoded, cells)):
        return Row(place, problem=UNDECODED)
    if header and any(cells[len(header) :]) and not isinstance(cells, SheetCells):
        return Row(place, problem="This row has more cells than the header. Put quotes around its text.")
    present = {field: cells[at] for field, at in columns.items() if at < len(cells) and cells[at]}
    record = {field: unguarded(cell) for field, cell in present.items()}
    if isinstance(link := present.get("url"), Linked):
        record["url"] = link.target
    for at, (name, cell) in enumerate(zip(header, cells, strict=False)):
        if name and name not in KNOWN_NAMES and cell and at not in columns.values():
            record[name] = str(cell)
    row = record_row(place, record)
    if row.problem != NO_PAGE:
        return row
    # The columns are known, so the cause is in this row.
    empty = " or ".join(str(at + 1) for field, at in columns.items() if field in CONTENT)
    return replace(row, problem=f"This row has nothing in column {empty}, where its page should be.")
