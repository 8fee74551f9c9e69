"""Verdicts as CSV or a workbook, each after the cells of the row that it came from."""

import os
import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO

from skimhound.batch.offline import HELD_IN_MEMORY_BYTES, on_disk
from skimhound.output import write_csv_rows, write_sheets
from storage.files.cells import Cell, ColumnKey, InputRow, output_names
from storage.files.exports import Record
from storage.files.layout import Layout
from storage.files.rows import Row
from storage.files.sources import is_pipe, open_source

Joined = tuple[InputRow | None, Record]

_SHEET = "Verdicts"


def may_be_table(source: str, layout: Layout) -> bool:
    if not os.path.isfile(source):  # noqa: PTH113
        return is_pipe(source)
    first = next(iter(open_source(source, replace(layout, keeps_cells=True, warn=lambda _: None))))
    return isinstance(first, Row) and first.cells is not None


def write_joined(rows: Iterable[Joined], ours: Sequence[str], output_format: str, *, is_mixed: bool) -> None:
    """A header names the columns of all tables. So unless there is just one, the rows wait for the last."""
    rows = iter(rows)
    first = next(rows, None)
    own, rows = first and first[0], chain([first] if first else [], rows)
    if output_format == "csv" and not (is_mixed or (own and own.sheet)):
        keys = list(own.by_column()) if own else []
        write_csv_rows([*output_names(keys, ours), *ours], _lines(rows, keys, ours))
        return
    with SpooledTemporaryFile(HELD_IN_MEMORY_BYTES) as held:
        keys_by_sheet: dict[str, dict[ColumnKey, None]] = {}
        for row in rows:
            title = _sheet_of(row) if output_format == "xlsx" else _SHEET
            keys_by_sheet.setdefault(title, {}).update(dict.fromkeys(row[0].by_column() if row[0] else ()))
            with on_disk():
                pickle.dump((title, row), held)
        sheets = [
            (title, [*output_names(found, ours), *ours], _lines(_held(held, title), list(found), ours))
            for title, found in (keys_by_sheet or {_SHEET: {}}).items()
        ]
        if output_format == "xlsx":
            write_sheets(sheets)
        else:
            write_csv_rows(*sheets[0][1:])


def _sheet_of(row: Joined) -> str:
    return (row[0] and row[0].sheet) or _SHEET


def _held(file: IO[bytes], sheet: str) -> Iterator[Joined]:
    end = file.seek(0, os.SEEK_END)
    file.seek(0)
    while file.tell() < end:
        title, row = pickle.load(file)
        if title == sheet:
            yield row


def _lines(rows: Iterable[Joined], keys: Sequence[ColumnKey], ours: Sequence[str]) -> Iterator[list[object]]:
    for own, record in rows:
        cells = own.by_column() if own else {}
        yield [*(cells.get(key, Cell(None)) for key in keys), *(record[name] for name in ours)]
