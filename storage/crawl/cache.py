"""What a worker remembers of the store, so as to read less of it."""

from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

K = TypeVar("K")

_LIMIT = 100_000


class CacheDraft(Generic[K]):
    """One transaction's view of a cache of positive numbers. The cache itself changes only on `commit`.

    A full cache starts afresh: the store has every answer, and a plain dict is the fastest to read.
    """

    def __init__(self, cache: dict[K, int]) -> None:
        self._cache = self._earlier = cache
        self._added: dict[K, int] = {}

    def find(self, keys: Iterable[K]) -> dict[K, int]:
        added, earlier = self._added.get, self._earlier.get
        return {key: value for key in keys if (value := added(key) or earlier(key))}

    def add(self, items: Mapping[K, int]) -> None:
        if len(self._added) >= _LIMIT:
            self._added.clear()
        self._added.update(items)

    def clear(self) -> None:
        self._earlier, self._added = {}, {}

    def commit(self) -> None:
        if self._earlier is not self._cache or len(self._cache) >= _LIMIT:
            self._cache.clear()
        self._cache.update(self._added)
