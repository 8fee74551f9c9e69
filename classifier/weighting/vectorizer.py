"""From a page's terms to a sparse vector of length 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np

from classifier.arrays import Floats, Integers, unit
from classifier.weighting.features import BLOCK_SHIFT, BLOCKS, presence_keys
from classifier.weighting.scheme import Weighting
from classifier.weighting.terms import Terms


class Vector(NamedTuple):
    columns: Integers
    values: Floats
    known_words: int
    """How many of the page's distinct words the model knows. They are the first columns."""
    all_words: int


@dataclass(frozen=True)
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

    def vectorize(self, terms: Terms) -> Vector:
        numbers = self.numbers(terms.tokens)
        token_columns = self._word_columns[numbers]
        found, weights = self.weighting.weigh(terms, token_columns >= 0)
        word_columns = token_columns[found]
        known = word_columns >= 0
        other_columns = self._columns_of(presence_keys(terms, numbers, self.block_weights))
        columns = np.concatenate([word_columns[known], other_columns])
        values = np.concatenate([weights[known], np.ones(len(other_columns))])
        if self.use_idf:
            values *= self.idf[columns]
        blocks = self._blocks[columns]
        lengths = np.sqrt(np.bincount(blocks, values * values, len(BLOCKS)))
        values *= (self._block_weights / np.maximum(lengths, 1e-12))[blocks]
        return Vector(columns, unit(values).astype(np.float32), int(known.sum()), len(found))

    def numbers(self, tokens: Sequence[str]) -> Integers:
        """Each token's place in the lexicon, or -1."""
        return np.fromiter(map(self._numbers.get, tokens, repeat(-1)), np.int64, len(tokens))

    def word_columns(self, tokens: Sequence[str]) -> Integers:
        """Each token's column in the `words` block, or -1."""
        return self._word_columns[self.numbers(tokens)]

    def words_at(self, columns: Integers) -> list[str]:
        return [self.lexicon[number] for number in self.keys[columns].tolist()]

    def _columns_of(self, keys: Integers) -> Integers:
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        columns: Integers = places[self.keys[places] == keys]
        return columns

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.lexicon, range(len(self.lexicon)), strict=True))

    @cached_property
    def _word_columns(self) -> Integers:
        # One longer than the lexicon, so that -1 finds a -1.
        columns = np.full(len(self.lexicon) + 1, -1, np.int64)
        columns[self.keys[: self.word_count]] = np.arange(self.word_count)
        return columns

    @cached_property
    def _blocks(self) -> Integers:
        return (self.keys >> BLOCK_SHIFT).astype(np.uint8)

    @cached_property
    def _block_weights(self) -> Floats:
        return np.array([self.block_weights.get(name, 0.0) for name in BLOCKS])
