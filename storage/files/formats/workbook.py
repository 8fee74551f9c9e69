"""An Excel workbook (.xlsx). Each visible sheet is a table, and a cell's hyperlink is its URL."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from classifier.errors import InputError
from storage.files.formats.grid import (
    LINES_ABOVE_HEADER,
    Line,
    Linked,
    find_start,
    grid_rows,
    no_content_column,
)
from storage.files.layout import Layout
from storage.files.rows import Place, Row
from storage.files.streams import Stream

MAX_UNPACKED = 64 << 20
MAX_GROWTH = 100

_ALWAYS_SAFE = 1 << 20
_LAST_ROW = 1 << 20
_LINK_FORMULA = re.compile(r'\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)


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
        lines = _lines(sheet, _links(archive, sheet._worksheet_path), place)
        head = list(islice(lines, LINES_ABOVE_HEADER + 1))
        if start := find_start([cells for _, cells in head], layout):
            has_table = True
            yield from grid_rows(chain(head[start.row :], lines), start.has_header, layout)
        elif head and len(sheets) > 1:
            layout.warn(f"{place} was skipped. {no_content_column()}")
    if not has_table:
        raise no_content_column()


def _lines(sheet: Any, links: dict[int, dict[int, str]], name: str) -> Iterator[Line]:
    sheet.reset_dimensions()  # Many programs state them wrongly.
    for number, values in enumerate(islice(sheet.iter_rows(values_only=True), _LAST_ROW), 1):
        cells = ["" if value is None else str(value).strip() for value in values]
        for column, target in links.get(number, {}).items():
            if column <= len(cells):
                cells[column - 1] = link = Linked(cells[column - 1] or target)
                link.target = target
        if any(cells):
            yield Place(name, number), cells


def _links(archive: zipfile.ZipFile, path: str) -> dict[int, dict[int, str]]:
    """By row and column. openpyxl leaves them out when it streams a sheet."""
    from defusedxml.ElementTree import iterparse
    from openpyxl.packaging.relationship import get_dependents, get_rels_path
    from openpyxl.utils.cell import coordinate_to_tuple
    from openpyxl.xml.constants import REL_NS

    links: dict[int, dict[int, str]] = {}
    content, relations = archive.read(path), get_rels_path(path)
    if b"hyperlink" not in content.lower():
        return links
    related = get_dependents(archive, relations) if relations in archive.namelist() else []
    targets = {relation.Id: relation.Target for relation in related}
    for _, element in iterparse(io.BytesIO(content)):
        tag, cell, target = element.tag.rpartition("}")[2], None, None
        if tag == "hyperlink":
            cell, target = element.get("ref"), targets.get(element.get(f"{{{REL_NS}}}id"))
        elif tag == "c" and (formula := _LINK_FORMULA.match(element.findtext("{*}f") or "")):
            cell, target = element.get("r"), formula[1]
        elif tag == "row":
            element.clear()
        if cell and target and not target.startswith(("mailto:", "#")):
            row, column = coordinate_to_tuple(cell.partition(":")[0])
            links.setdefault(row, {})[column] = target
    return links
