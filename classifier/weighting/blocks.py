"""A page's features, in blocks. Each feature is one integer key: its block, and one or two token numbers."""

import re
import zlib
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from classifier.arrays import Integers
from classifier.weighting.terms import Terms

BLOCKS = ("words", "tokens", "pairs", "opening", "title", "headings", "url", "url-shape")
"""`words` are weighted terms. In the other blocks a feature is there or not, and stop words count."""

BLOCK_SHIFT = 48
_BLOCK_BITS = {name: index << BLOCK_SHIFT for index, name in enumerate(BLOCKS)}
_TOKEN_BITS = 24
MAX_LEXICON = 1 << _TOKEN_BITS
_OPENING_TOKENS = 40
_LETTERS = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")
_DIGITS = re.compile(r"\d+")


def presence_keys(terms: Terms, numbers: Integers, blocks: Iterable[str]) -> Integers:
    """The keys of the blocks other than `words`, with repeats.

    `numbers` has each token's place in the lexicon, or -1. A key made from a -1 is negative.
    """
    parts = [_READERS[name](terms, numbers) | _BLOCK_BITS[name] for name in blocks if name != "words"]
    return np.concatenate(parts) if parts else np.zeros(0, np.int64)


def distinct(values: Integers) -> Integers:
    """Sorted, and without the negative ones."""
    values = np.concatenate([[-1], values], dtype=values.dtype)
    values.sort()
    return values[1:].compress(values[1:] > np.maximum(values[:-1], -1))


def _pairs(terms: Terms, numbers: Integers) -> Integers:
    sequence = numbers.take(terms.sequence)
    return sequence[:-1] << _TOKEN_BITS | sequence[1:]


def _url_shape(terms: Terms, numbers: Integers) -> Integers:
    """How a path is built tells a home page from an article, whatever its words."""
    if terms.url_path is None:
        return np.zeros(0, np.int64)
    shape = _DIGITS.sub("0", _LETTERS.sub("a", terms.url_path))
    traits = (shape, shape[:2], shape[-3:], shape.count("/"), terms.url_path.rpartition("/")[2].lower())
    return np.array([zlib.crc32(b"(%d, %a)" % trait) for trait in enumerate(traits)], np.int64)


_READERS: Mapping[str, Callable[[Terms, Integers], Integers]] = {
    "tokens": lambda terms, numbers: numbers[: terms.sequence.max(initial=-1) + 1],
    "pairs": _pairs,
    "opening": lambda terms, numbers: numbers.take(terms.sequence[:_OPENING_TOKENS]),
    "title": lambda terms, numbers: numbers.take(terms.title),
    "headings": lambda terms, numbers: numbers.take(terms.headings),
    "url": lambda terms, numbers: numbers.take(terms.url),
    "url-shape": _url_shape,
}
