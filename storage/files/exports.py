"""Records as lines of CSV or JSON that are safe in a spreadsheet and on a terminal."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

Record = Mapping[Any, Any]

BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel does not read UTF-8."""

# Control characters and direction overrides could redraw or disguise a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")
_FORMULA_STARTS = ("=", "+", "-", "@")


def printable(text: str) -> str:
    """One line that is safe to show, whoever wrote the text."""
    return _UNPRINTABLE.sub(" ", text)


def csv_lines(records: Iterable[Record], columns: Sequence[str]) -> Iterator[str]:
    """The header comes first."""
    line = io.StringIO()
    writer = csv.writer(line, lineterminator="\n")
    for cells in chain([columns], ([_csv_cell(record[name]) for name in columns] for record in records)):
        writer.writerow(cells)
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def json_lines(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        line = json.dumps(dict(record), ensure_ascii=False)
        # JSON lets some control characters stand unescaped, and a terminal would obey them.
        yield (line if line.isprintable() else json.dumps(dict(record))) + "\n"


def _csv_cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
