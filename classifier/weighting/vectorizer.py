"""From a page's terms to a sparse vector of length 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np

from classifier.arrays import Floats, Integers, unit
from classifier.weighting.blocks import BLOCK_SHIFT, BLOCKS, distinct, presence_keys
from classifier.weighting.hashing import KeyTable, hashes_of
from classifier.weighting.scheme import Weighting
from classifier.weighting.terms import Terms


class Vector(NamedTuple):
    columns: Integers
    values: Floats
    known_words: int
    """How many of the page's distinct words the model knows. They are the first columns."""
    all_words: int


@dataclass(frozen=True, eq=False)
class Features:
    """What a verdict and a relevance both start from. It holds for the model that made it, and no other."""

    terms: Terms
    found: Integers
    """The tokens that are words of the text, and no stop words."""
    weights: Floats
    """Of each of those, before IDF."""


@dataclass(frozen=True, eq=False)
class Vectorizer:
    weighting: Weighting
    block_weights: Mapping[str, float]
    use_idf: bool
    lexicon: Sequence[str]
    keys: Integers
    """Sorted. A feature's column is the place of its key."""
    document_frequencies: Integers
    page_count: int

    @cached_property
    def word_count(self) -> int:
        """The size of the `words` block, which comes first."""
        return int(np.searchsorted(self.keys, 1 << BLOCK_SHIFT))

    @cached_property
    def idf(self) -> Floats:
        # A word on every training page would weigh nothing, and two-page corpora have no others.
        pages = np.maximum(self.document_frequencies, 1)
        idf = np.maximum(np.log(self.page_count / pages), 0.01).astype(np.float32)
        # In the other blocks common features, such as "my" or "I am", tell what kind of page it is.
        idf[self.word_count :] **= 0.5
        return idf

    def weigh(self, terms: Terms) -> Features:
        return Features(terms, *self.weighting.weigh(terms))

    def vectorize(self, terms: Terms) -> Vector:
        return self.vector_of(self.weigh(terms))

    def vector_of(self, features: Features) -> Vector:
        terms, found, weights = features.terms, features.found, features.weights
        numbers = self.numbers(terms)
        word_columns = self._word_columns[numbers[found]]
        known = (word_columns >= 0).nonzero()[0]
        other_columns = self._key_table.places_of(presence_keys(terms, numbers, self.block_weights))
        columns = np.concatenate([word_columns[known], distinct(other_columns.astype(np.int32))])
        values = self.idf.take(columns).astype(np.float64) if self.use_idf else np.ones(len(columns))
        values[: len(known)] *= weights[known]
        return Vector(columns, self._balanced(columns, values), len(known), len(found))

    def numbers(self, terms: Terms) -> Integers:
        """Each token's place in the lexicon, or -1."""
        return self._lexicon_table.places_of(terms.hashes)

    def words_at(self, columns: Integers) -> list[str]:
        return [self.lexicon[number] for number in self.keys[columns].tolist()]

    def _balanced(self, columns: Integers, values: Floats) -> Floats:
        """The values with each block at the length of its weight, and all together at length 1."""
        # Only the words are out of order, and they come first, so bisection finds where each block starts.
        bounds = columns.searchsorted(self._block_bounds).tolist()
        for name, (start, end) in zip(BLOCKS, pairwise(bounds), strict=True):
            if start < end:
                block = values[start:end]
                block *= self.block_weights.get(name, 0.0) / max(sqrt(block.dot(block)), 1e-12)
        return unit(values).astype(np.float32)

    @cached_property
    def _lexicon_table(self) -> KeyTable:
        return KeyTable(hashes_of(self.lexicon))

    @cached_property
    def _key_table(self) -> KeyTable:
        return KeyTable(self.keys)

    @cached_property
    def _word_columns(self) -> Integers:
        # One longer than the lexicon, so that -1 finds a -1.
        columns = np.full(len(self.lexicon) + 1, -1, np.int64)
        columns[self.keys[: self.word_count]] = np.arange(self.word_count)
        return columns

    @cached_property
    def _block_bounds(self) -> Integers:
        return self.keys.searchsorted(np.arange(len(BLOCKS) + 1) << BLOCK_SHIFT)
