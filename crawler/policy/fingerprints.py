"""Text as a set of hashed three-word phrases, which is cheap to compare and the same in every process."""

import hashlib
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.arrays import Flags, Integers
from classifier.page import Page

Phrases = NDArray[np.uint32]
"""Sorted, with no repeats."""

_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff])")
_STARTS_OF_UNSPACED = bytes([0xE0, *range(0xE3, 0xEA)])
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)

_FEWEST_WORDS = 15
# A shorter text must be the same to the letter, and under the same title.
_WORDS_TO_COMPARE = 50
_AGREEMENT = 0.9
_AGREEMENT_WITH_CANONICAL = 0.8
_MOST_DIFFERING_PHRASES = 60
_BANDS = 4
_WORD = re.compile(r"\w+")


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


class Fingerprint:
    """What a page's text is compared by."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.words = words_of(page.text)
        self.word_count = len(self.words.starts)
        self.phrases = self.words.phrases()
        self.keys = self._keys() if self.word_count >= _FEWEST_WORDS else []

    def _keys(self) -> list[int]:
        """The whole text, the URL that it claims, and pairs of min-hashes, which near copies mostly share."""
        lowest = self.phrases[: 32 * _BANDS].tolist()
        least = {phrase % (2 * _BANDS): phrase for phrase in reversed(lowest)}
        bands = [f"{least.get(band)} {least.get(band + _BANDS)}".encode() for band in range(_BANDS)]
        claimed = (self.page.canonical_url or self.page.url).encode()
        return [key_of(data) for data in (self.page.text.encode(errors="replace"), claimed, *bands)]


def are_copies(first: Fingerprint, second: Fingerprint) -> bool:
    one, other = first.page, second.page
    if min(first.word_count, second.word_count) < _WORDS_TO_COMPARE:
        return (one.title, one.text) == (other.title, other.text)
    if one.text == other.text:
        return True
    # Pages made from one template can differ in little but their names.
    if not (_same_name(one.title, other.title) and all(map(_same_name, one.headings[:1], other.headings))):
        return False
    common = len(np.intersect1d(first.phrases, second.phrases, assume_unique=True))
    total = len(first.phrases) + len(second.phrases) - common
    if one.canonical_url == other.url or other.canonical_url == one.url:
        return common >= _AGREEMENT_WITH_CANONICAL * total
    return common >= _AGREEMENT * total and total - common <= _MOST_DIFFERING_PHRASES


def _same_name(first: str, second: str) -> bool:
    """One may add words to the other, as in "Print: ...", but no number, as in "..., part 2"."""
    shorter, longer = sorted((set(_WORD.findall(name.casefold())) for name in (first, second)), key=len)
    return shorter <= longer and not any(map(str.isdigit, longer - shorter))
