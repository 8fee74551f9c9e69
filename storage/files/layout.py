"""What a user can say about a list that does not speak for itself."""

import codecs
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from classifier.errors import InputError

FIELDS = ("url", "title", "html", "text", "label")


@dataclass(frozen=True)
class Layout:
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """For each of some FIELDS, its column's name in lower case, or its number from 1."""
    warn: Callable[[str], None] = lambda _message: None
    """Is told of each guess that may be wrong."""
    keeps_cells: bool = False
    """Whether a table's rows come with all their cells."""


AUTOMATIC = Layout()


def typed_layout(encoding: str | None, columns: Iterable[str], warn: Callable[[str], None]) -> Layout:
    """From the values of --encoding and --column."""
    return Layout(None if encoding is None else _codec(encoding), dict(map(_column, columns)), warn)


def _codec(name: str) -> str:
    try:
        "a".encode(name).decode(name, "replace")
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise InputError("--encoding must be an encoding, such as windows-1252 or shift_jis.") from None


def _column(pair: str) -> tuple[str, str]:
    wanted, _, name = (" ".join(part.lower().split()) for part in pair.partition("="))
    if wanted not in FIELDS or not name:
        raise InputError(f"--column must be FIELD=NAME, where FIELD is one of {', '.join(FIELDS)}.")
    return wanted, name
