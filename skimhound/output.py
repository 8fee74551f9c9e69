"""Results on standard output: a table for people, CSV and JSON Lines for programs, and other files."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap
from typing import Any

from rich.cells import cell_len, set_cell_size

from classifier.verdict import relevance_text
from skimhound.terminal import say
from storage.files.exports import (
    BYTE_ORDER_MARK,
    Record,
    bookmark_lines,
    csv_of_rows,
    is_web_address,
    json_lines,
    printable,
)

Rows = Iterable[Iterable[object]]

TITLE_WIDTH = 36
_MEASURED_ROWS = 1000


def write_records(records: Iterable[Record], columns: Sequence[str], output_format: str) -> None:
    """In one of the formats for programs, which hold every value in full."""
    if output_format == "csv":
        write_csv(records, columns)
    elif output_format == "xlsx":
        write_sheets([("Results", columns, ([record[name] for name in columns] for record in records))])
    else:
        write_json_lines(records)


def write_bookmarks(records: Iterable[Record]) -> None:
    left_out = 0

    def counting() -> Iterator[Record]:
        nonlocal left_out
        for record in records:
            left_out += not is_web_address(record["url"])
            yield record

    sys.stdout.writelines(bookmark_lines(counting()))
    sys.stdout.flush()
    if left_out:
        say(f"Left out {counted(left_out, 'page')} with no http or https address to bookmark.")


def write_json_lines(records: Iterable[Record]) -> None:
    for line in json_lines(records):
        print(line, end="", flush=True)


def write_csv(records: Iterable[Record], columns: Sequence[str]) -> None:
    write_csv_rows(columns, ([record[name] for name in columns] for record in records))


def write_csv_rows(header: Sequence[str], rows: Rows) -> None:
    if not sys.stdout.isatty():
        sys.stdout.write(BYTE_ORDER_MARK)
    sys.stdout.writelines(csv_of_rows(header, rows))
    sys.stdout.flush()


def write_sheets(sheets: Iterable[tuple[str, Sequence[str], Rows]]) -> None:
    """Each is a title, a header and rows."""
    from storage.files.xlsx import MAX_CHARACTERS, Sheet, write_workbook

    if cut := write_workbook(sys.stdout.buffer, starmap(Sheet, sheets)):
        say(f"Warning: Cut {counted(cut, 'text')} to the {MAX_CHARACTERS:,} characters that a cell holds.")


def write_table(header: Sequence[str], rows: Iterable[Sequence[Any]], widths: Sequence[int] = ()) -> None:
    """With `widths`, each row shows as soon as it comes. Without rows, there is no header either."""
    lines = ([_table_cell(value) for value in row] for row in rows)
    first = list(islice(lines, 1 if widths else _MEASURED_ROWS))
    if not first:
        return
    widths = widths or [max(map(cell_len, column)) for column in zip(*first, strict=True)]
    widths = [max(width, len(name)) for width, name in zip(widths, header, strict=True)]
    for cells in chain([[name.upper() for name in header]], first, lines):
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True))
        print("  ".join(padded).rstrip(), flush=True)


def shortened(text: str | None, width: int = TITLE_WIDTH) -> str:
    line = printable(text or "")
    return line if cell_len(line) <= width else set_cell_size(line, width - 1).rstrip() + "…"


def relevance_cell(relevance: float | None) -> str | None:
    return None if relevance is None else relevance_text(relevance)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _table_cell(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:.2f}" if isinstance(value, float) else printable(str(value))
