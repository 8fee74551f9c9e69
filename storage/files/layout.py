"""What a user can say about a list that does not speak for itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

FIELDS = ("url", "title", "html", "text", "label")


@dataclass(frozen=True)
class Layout:
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """For each of some FIELDS, its column's name in lower case, or its number from 1."""
    warn: Callable[[str], None] = lambda _message: None
    """Is told of each guess that may be wrong."""


AUTOMATIC = Layout()
