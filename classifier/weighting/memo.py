"""Remember what was worked out about an object, for no longer than the object lives."""

from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

Key = TypeVar("Key")
Value = TypeVar("Value")

# A crawl holds a batch of pages, and asks the model and then the topic. Training holds thousands.
_MOST_REMEMBERED = 100


class Memo(Generic[Key, Value]):
    def __init__(self) -> None:
        self._values: WeakKeyDictionary[Key, Value] = WeakKeyDictionary()

    def recall(self, key: Key) -> Value | None:
        return self._values.get(key)

    def keep(self, key: Key, value: Value) -> Value:
        if len(self._values) >= _MOST_REMEMBERED:
            self._values = WeakKeyDictionary()
        self._values[key] = value
        return value
