"""A user's own cells, kept so that a table can be given back with our columns added."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from typing import NamedTuple

_PREFIX = "input_"

ColumnKey = tuple[str, int]
"""A column's name, and how many before it in its table have that name. One with no name has its number."""


class Cell(NamedTuple):
    value: object
    """Text, or from a workbook also a number, a date, a boolean or None."""
    number_format: str = "General"
    link: str | None = None

    @property
    def plain(self) -> object:
        """For a format that has no dates."""
        is_day = isinstance(self.value, datetime) and self.value.time() == time()
        return str(self.value)[:10] if is_day else self.value


class InputRow(NamedTuple):
    header: Sequence[str]
    cells: Sequence[Cell] = ()
    sheet: str | None = None

    def by_column(self) -> dict[ColumnKey, Cell]:
        """Each named column, and each other one that it has something in."""
        seen: Counter[str] = Counter()
        found = {}
        for at in range(max(len(self.header), len(self.cells))):
            name = self.header[at] if at < len(self.header) else ""
            cell = self.cells[at] if at < len(self.cells) else Cell(None)
            if at < len(self.header) or cell.value not in (None, ""):
                found[name, seen[name] if name else at + 1] = cell
            seen[name] += 1
        return found


def output_names(keys: Iterable[ColumnKey], ours: Iterable[str]) -> list[str]:
    """A name that is one of ours gets a prefix. As when we read it, letter case does not count."""
    keys, reserved = list(keys), set(map(_folded, ours))
    taken = reserved | {_folded(name) for name, _ in keys}
    names = []
    for name, number in keys:
        if not name or _folded(name) in reserved:
            name = _PREFIX + (name or str(number))
            while _folded(name) in taken:
                name = _PREFIX + name
            taken.add(_folded(name))
        names.append(name)
    return names


def _folded(name: str) -> str:
    return name.lower().removesuffix(":")
