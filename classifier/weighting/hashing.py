"""Tokens as 64-bit hashes, so that counting and looking up are done in arrays, with no string for each.

Hashes are never saved. A token made to share another's gains nothing that writing the other would not.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from classifier.arrays import Integers

# Any large odd number serves. Products wrap around at 64 bits.
_BASE = 0x5851F42D4C957F2D
_INVERSE = np.uint64(pow(_BASE, -1, 1 << 64)).view(np.int64)
_SPACE = ord(" ")
_SHARED = -1


class HashedText(NamedTuple):
    codes: Integers
    """The text's code points."""
    starts: Integers
    ends: Integers
    hashes: Integers


def hash_tokens(text: str) -> HashedText:
    """`text` is tokens between spaces, and both starts and ends with a space."""
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), "<i4")
    is_space = codes == _SPACE
    edges = (is_space[1:] != is_space[:-1]).nonzero()[0]
    before, last = edges[::2], edges[1::2]
    powers, inverses = _USUAL_POWERS if len(codes) <= len(_USUAL_POWERS[0]) else _powers(len(codes))
    # A token's hash is a polynomial in its characters. The inverse takes out its place in the text.
    totals = (codes * powers[: len(codes)]).cumsum()
    return HashedText(codes, before + 1, last + 1, (totals[last] - totals[before]) * inverses[before])


def hashes_of(tokens: Iterable[str]) -> Integers:
    return hash_tokens(f" {' '.join(tokens)} ").hashes


def first_appearances(hashes: Integers) -> tuple[Integers, Integers]:
    """Where each distinct hash first stands, in order; and for every hash, its index among those."""
    count = len(hashes)
    # With each one's place in its low bits, a plain sort does the work of a far slower stable argsort.
    low_bits = (1 << count.bit_length()) - 1
    marked = hashes & ~low_bits | np.arange(count)
    marked.sort()
    places = marked & low_bits
    marked -= places
    opens_run = np.empty(count + 1, bool)
    opens_run[0] = opens_run[-1] = True
    np.not_equal(marked[1:], marked[:-1], out=opens_run[1:-1])
    runs = opens_run.nonzero()[0]
    firsts_by_hash = places[runs[:-1]]
    firsts = np.sort(firsts_by_hash)
    indexes = np.empty(count, np.int32)
    indexes[firsts] = np.arange(len(firsts))
    indexes[places] = indexes[firsts_by_hash].repeat(runs[1:] - runs[:-1])
    return firsts, indexes


class KeyTable:
    """Finds many integer keys at once. Most have a slot to themselves; the rest are found by bisection."""

    def __init__(self, keys: Integers) -> None:
        self._keys = keys
        bits = len(keys).bit_length() + 3
        self._shift = np.uint64(64 - bits)
        slots, places = self._slots(keys), np.arange(len(keys), dtype=np.int32)
        self._places = np.zeros(1 << bits, np.int32)
        self._places[slots] = places
        self._places[slots[self._places[slots] != places]] = _SHARED
        sharing = (self._places[slots] == _SHARED).nonzero()[0]
        self._sharing_places = sharing[keys[sharing].argsort()]
        self._sharing_keys = keys[self._sharing_places]

    def places_of(self, keys: Integers) -> Integers:
        """Each key's place among those of the table, or -1."""
        if not len(self._keys):
            return np.full(len(keys), -1, np.int64)
        places = self._places.take(self._slots(keys)).astype(np.int64)
        shared = (places == _SHARED).nonzero()[0]
        places[shared] = self._sharing_places.take(self._sharing_keys.searchsorted(keys[shared]), mode="clip")
        return np.where(self._keys.take(places) == keys, places, -1)

    def _slots(self, keys: Integers) -> Integers:
        return ((keys * _BASE).view(np.uint64) >> self._shift).view(np.int64)


def _powers(count: int) -> tuple[Integers, Integers]:
    return np.full(count, _BASE, np.int64).cumprod(), np.full(count, _INVERSE, np.int64).cumprod()


_USUAL_POWERS = _powers(1 << 16)
