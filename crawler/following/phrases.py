"""Text as a set of hashed three-word phrases, which is cheap to compare and the same in every process."""

import hashlib
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.arrays import Flags, Integers

Phrases = NDArray[np.uint32]
"""Sorted, with no repeats."""

_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff])")
_STARTS_OF_UNSPACED = bytes([0xE0, *range(0xE3, 0xEA)])
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


class Words(NamedTuple):
    """A text in lower case, and where each of its words starts and ends."""

    data: bytes
    starts: Integers
    ends: Integers

    def without(self, unwanted: re.Pattern[bytes]) -> "Words":
        """The pattern is tried only on words that have a digit."""
        codes = np.frombuffer(self.data, np.uint8)
        digits = ((codes >= ord("0")) & (codes <= ord("9"))).nonzero()[0]
        tried = np.unique(self.ends.searchsorted(digits, "right"))
        kept: Flags = np.ones(len(self.starts), bool)
        spans = zip(self.starts[tried].tolist(), self.ends[tried].tolist(), strict=True)
        kept[tried] = [not unwanted.fullmatch(self.data, start, end) for start, end in spans]
        return Words(self.data, self.starts[kept], self.ends[kept])

    def phrases(self) -> Phrases:
        """A word is known by its length, and by its first and last eight bytes."""
        eights = np.ndarray(len(self.data) - 7, "<u8", self.data, strides=(1,))
        lengths = self.ends - self.starts
        kept = np.minimum(lengths, 8)
        masks = _FIRST_BYTES[kept]
        hashes = (eights[self.starts] & masks) * _MIXERS[0] + lengths.view(np.uint64)
        hashes = (hashes ^ hashes >> 29) * _MIXERS[1] + (eights[self.ends - kept] & masks)
        if len(hashes) >= len(_MIXERS):
            hashes = hashes[:-2] * _MIXERS[0] + hashes[1:-1] * _MIXERS[1] + hashes[2:]
        ordered = ((hashes ^ hashes >> 29) * _MIXERS[2] >> 32).astype(np.uint32)
        ordered.sort()
        return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def words_of(text: str) -> Words:
    """In scripts that are written without spaces, each character stands for a word."""
    data = text.encode(errors="replace")
    if len(data) > len(text) and any(byte in data for byte in _STARTS_OF_UNSPACED):
        data = _UNSPACED.sub(r" \1 ", text).encode(errors="replace")
    data = b" " + data.lower() + b" " * 8
    is_space = np.frombuffer(data, np.uint8) <= ord(" ")
    edges = (is_space[1:] != is_space[:-1]).nonzero()[0] + 1
    return Words(data, edges[::2], edges[1::2])


def key_of(data: bytes) -> int:
    """A hash that fits a database's integer."""
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)
