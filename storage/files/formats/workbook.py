"""An Excel workbook (.xlsx). Each visible sheet is a table, and a cell's hyperlink is its URL."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from classifier.errors import InputError
from storage.files.cells import Cell
from storage.files.formats.grid import (
    LINES_ABOVE_HEADER,
    Line,
    Linked,
    SheetCells,
    find_start,
    grid_rows,
    no_content_column,
)
from storage.files.layout import Layout
from storage.files.rows import Place, Row
from storage.files.streams import Stream

MAX_UNPACKED = 64 << 20
MAX_GROWTH = 100
MAX_LINKED_CELLS = 10_000_000

_ALWAYS_SAFE = 1 << 20
_LAST_ROW, _LAST_COLUMN = 1 << 20, 1 << 14
_LINK_FORMULA = re.compile(r'\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)


class _Link(NamedTuple):
    """The rows and columns that a hyperlink covers, counted from 1."""

    top: int
    bottom: int
    left: int
    right: int
    target: str


def read(stream: Stream, name: str) -> Iterator[Row]:
    try:
        yield from _read(io.BytesIO(stream.whole()), name, stream.layout)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file.
        raise InputError(
            "This is not an .xlsx workbook, or it is damaged. Unpack a ZIP file first."
        ) from error


def _read(file: io.BytesIO, name: str, layout: Layout) -> Iterator[Row]:
    from openpyxl import load_workbook

    archive = zipfile.ZipFile(file)
    # zipfile never gives more than the size that a member declares.
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > min(MAX_UNPACKED, max(_ALWAYS_SAFE, MAX_GROWTH * file.getbuffer().nbytes)):
        raise InputError(
            f"It unpacks to more than {MAX_UNPACKED >> 20} MiB, or {MAX_GROWTH} times its size. "
            "Save it as CSV."
        )
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    has_table = False
    for sheet in sheets:
        place = f'{name}, sheet "{sheet.title}"' if len(sheets) > 1 else name
        lines = _lines(sheet, _links(archive, sheet._worksheet_path), place, layout.keeps_cells)
        head = list(islice(lines, LINES_ABOVE_HEADER + 1))
        if start := find_start([cells for _, cells in head], layout):
            has_table = True
            yield from grid_rows(chain(head[start.row :], lines), start.has_header, layout)
        elif head and len(sheets) > 1:
            layout.warn(f"{place} was skipped. {no_content_column()}")
    if not has_table:
        raise no_content_column()


def _lines(sheet: Any, links: Iterator[_Link], name: str, keeps_cells: bool) -> Iterator[Line]:
    sheet.reset_dimensions()  # Many programs state them wrongly.
    waiting = sorted(links, key=lambda link: link.top, reverse=True)
    current: list[_Link] = []
    work = 0
    for number, row in enumerate(islice(sheet.iter_rows(values_only=not keeps_cells), _LAST_ROW), 1):
        values = [each.value for each in row] if keeps_cells else row
        cells = SheetCells("" if value is None else str(value).strip() for value in values)
        while waiting and waiting[-1].top <= number:
            current.append(waiting.pop())
        current = [link for link in current if link.bottom >= number]
        work += sum(len(cells[link.left - 1 : link.right]) or 1 for link in current)
        if work > MAX_LINKED_CELLS:
            raise InputError(f"Its hyperlinks cover more than {MAX_LINKED_CELLS:,} cells. Save it as CSV.")
        has_content, targets = any(cells), {}
        # The smallest last, as a cell's own link outranks one over a range.
        for link in sorted(current, key=lambda link: (link.top - link.bottom, link.left - link.right)):
            for at in range(link.left - 1, min(link.right, len(cells))):
                # The empty cells of a range are mostly parts of a merged cell, or lie below the table.
                if cells[at] or (at == link.left - 1 and (has_content or number == link.top)):
                    targets[at] = link.target
        for at, target in targets.items():
            if not target.startswith("mailto:"):
                cells[at] = cell = Linked(cells[at] or target)
                cell.target = target
        if any(cells):
            cells.sheet = sheet.title
            if keeps_cells:
                cells.originals = [_original(each, targets.get(at)) for at, each in enumerate(row)]
            yield Place(name, number), cells


def _original(cell: Any, link: str | None) -> Cell:
    """A formula's link may have no stored text."""
    return Cell(link if cell.value is None else cell.value, cell.number_format or "General", link)


def _links(archive: zipfile.ZipFile, path: str) -> Iterator[_Link]:
    """openpyxl leaves them out when it streams a sheet."""
    from defusedxml.ElementTree import iterparse
    from openpyxl.packaging.relationship import get_dependents, get_rels_path
    from openpyxl.utils.cell import range_boundaries
    from openpyxl.xml.constants import REL_NS

    content, relations = archive.read(path), get_rels_path(path)
    if b"hyperlink" not in content.lower():
        return
    related = get_dependents(archive, relations) if relations in archive.namelist() else []
    targets = {relation.Id: relation.Target for relation in related}
    shared: dict[str, str | None] = {}
    for _, element in iterparse(io.BytesIO(content)):
        tag, cells, target = element.tag.rpartition("}")[2], None, None
        if tag == "hyperlink":
            cells, target = element.get("ref"), targets.get(element.get(f"{{{REL_NS}}}id"))
        elif tag == "c" and (formula := element.find("{*}f")) is not None:
            found = _LINK_FORMULA.match(formula.text or "")
            cells, target = element.get("r"), found[1] if found else None
            if formula.get("t") == "shared":  # A formula that was filled down stands only in its first cell.
                target = shared.setdefault(formula.get("si"), target)
            elif formula.get("t") == "array":
                cells = formula.get("ref", cells)
        elif tag == "row":
            element.clear()
        if cells and target and not target.startswith("#"):
            left, top, right, bottom = range_boundaries(cells)
            yield _Link(top or 1, bottom or _LAST_ROW, left or 1, right or _LAST_COLUMN, target)
