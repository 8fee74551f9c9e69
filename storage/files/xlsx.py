"""Writes an Excel workbook. Text stays text: no cell is a formula."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from classifier.errors import InputError
from storage.files.cells import Cell
from storage.files.drafts import temporary_folder
from storage.files.exports import looks_like_formula

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1 << 20, 1 << 14, 32_767

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_TITLES = re.compile(r"[\\*?:/\[\]]")
_WIDE_COLUMNS, _WIDE, _NARROW = ("url", "title"), 45, 14


class Sheet(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Iterable[Iterable[object]]
    """Of plain values, and of cells that are the user's own."""


def write_workbook(file: BinaryIO, sheets: Iterable[Sheet]) -> int:
    """Gives the number of texts that were too long for a cell, and were cut."""
    cut = 0
    with _drafts_in_our_folder():
        book = Workbook(write_only=True)
        try:
            for sheet in sheets:
                cut += _write_sheet(book.create_sheet(_NOT_IN_TITLES.sub(" ", sheet.title)), sheet)
        finally:
            for written in book.worksheets:
                written.close()
        book.save(file)
    return cut


def _write_sheet(target: Any, sheet: Sheet) -> int:
    if len(sheet.header) > MAX_COLUMNS:
        raise InputError(f"A workbook holds at most {MAX_COLUMNS:,} columns. Write CSV instead.")
    target.freeze_panes = "A2"
    header = [_cell(target, Cell(name)) for name in sheet.header]
    for number, (name, cell) in enumerate(zip(sheet.header, header, strict=True), 1):
        cell.font = Font(bold=True)
        target.column_dimensions[get_column_letter(number)].width = (
            _WIDE if name in _WIDE_COLUMNS else _NARROW
        )
    target.append(header)
    cut = 0
    for number, row in enumerate(sheet.rows, 2):
        if number > MAX_ROWS:
            raise InputError(f"A workbook holds at most {MAX_ROWS:,} rows. Write CSV instead.")
        cells = [value if isinstance(value, Cell) else Cell(value) for value in row]
        cut += sum(isinstance(cell.value, str) and len(cell.value) > MAX_CHARACTERS for cell in cells)
        target.append([_cell(target, cell) for cell in cells])
    return cut


def _cell(sheet: Any, given: Cell) -> Any:
    value = given.value
    if isinstance(value, str):
        value = _NOT_IN_XML.sub(" ", value[:MAX_CHARACTERS]) or None
    cell = WriteOnlyCell(sheet, value)
    if isinstance(value, str):
        cell.data_type = "s"
        if looks_like_formula(value):
            cell.quotePrefix = True  # So that it stays text after it has been edited.
    if given.number_format != "General":
        cell.number_format = given.number_format
    if given.link:
        cell.hyperlink = given.link
    return cell


@contextmanager
def _drafts_in_our_folder() -> Iterator[None]:
    """openpyxl keeps each sheet in a temporary file, which a kill would leave for good."""
    with temporary_folder() as folder:
        before, tempfile.tempdir = tempfile.tempdir, str(folder)
        try:
            yield
        finally:
            tempfile.tempdir = before
