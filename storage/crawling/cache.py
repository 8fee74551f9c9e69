"""A memory of ids that cannot outgrow its limit."""

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

_LIMIT = 100_000


class Cache(dict[K, V]):
    """Starts afresh when full: the store has every answer, and a plain dict is the fastest to read."""

    def __setitem__(self, key: K, value: V) -> None:
        if len(self) >= _LIMIT:
            self.clear()
        super().__setitem__(key, value)
