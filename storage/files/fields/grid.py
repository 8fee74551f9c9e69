"""Rows of cells to pages, for CSV and workbooks alike."""

from collections.abc import Iterator, Sequence
from itertools import chain

from classifier.errors import InputError
from storage.files.exports import unguarded
from storage.files.fields.columns import KNOWN_NAMES, Cells, Linked, assign, names_of
from storage.files.fields.records import record_row
from storage.files.layout import Layout
from storage.files.lines import UNDECODED, is_decoded
from storage.files.rows import Place, Row

Line = tuple[Place, Cells]

_SAMPLE_ROWS, _SAMPLE_SIZE = 10, 1 << 16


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
    header = names_of(sample.pop(0)) if has_header else []
    try:
        columns = assign(header, sample, layout, place.file)
    except InputError as error:
        yield Row(place, problem=str(error))
        return
    for line in chain(ahead, lines):
        if isinstance(line, Row):
            yield line
        elif names_of(line[1]) != header:  # Files that were joined have their header again.
            yield _row(*line, header, columns)


def _sample(lines: Iterator[Line | Row]) -> list[Line | Row]:
    taken, size = [], 0
    for line in lines:
        taken.append(line)
        size += _SAMPLE_SIZE if isinstance(line, Row) else sum(map(len, line[1]))
        if len(taken) > _SAMPLE_ROWS or size >= _SAMPLE_SIZE:
            break
    return taken


def _row(place: Place, cells: Cells, header: Sequence[str], columns: dict[str, int]) -> Row:
    if not all(map(is_decoded, cells)):
        return Row(place, problem=UNDECODED)
    if header and any(cells[len(header) :]):
        return Row(place, problem="This row has more cells than the header. Put quotes around its text.")
    present = {field: cells[at] for field, at in columns.items() if at < len(cells) and cells[at]}
    record = {field: unguarded(cell) for field, cell in present.items()}
    if isinstance(link := present.get("url"), Linked):
        record["url"] = link.target
    for at, (name, cell) in enumerate(zip(header, cells, strict=False)):
        if name and name not in KNOWN_NAMES and cell and at not in columns.values():
            record[name] = str(cell)
    return record_row(place, record)
