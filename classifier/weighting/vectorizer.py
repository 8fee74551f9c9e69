"""From a page's terms to a sparse vector of length 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np

from classifier.arrays import Floats, Integers, unit
from classifier.languages.glossary import Glosses
from classifier.weighting.blocks import BLOCK_SHIFT, BLOCKS, distinct, presence_keys
from classifier.weighting.hashing import KeyTable, hashes_of
from classifier.weighting.scheme import Weighting
from classifier.weighting.terms import Terms


class Vector(NamedTuple):
    columns: Integers
    values: Floats
    known_words: int
    """How many of the page's distinct words the model knows."""
    all_words: int
    origins: Integers
    """For each column of the `words` block, which comes first, the token that gave it most."""

    @property
    def words(self) -> slice:
        return slice(len(self.origins))


@dataclass(frozen=True, eq=False)
class Features:
    """What a verdict and a relevance both start from. It holds for the model that made it, and no other."""

    terms: Terms
    found: Integers
    """The tokens that are words of the text, and no stop words."""
    weights: Floats
    """Of each of those, before IDF."""
    language: str | None = None
    glosses: Glosses | None = None
    """Of all its tokens, if the page is read through English."""

    def in_english(self) -> tuple[Integers, Integers, Floats]:
        """The token, the hash and the weight of each gloss, and of each word that stands for itself."""
        hashes, glosses = self.terms.hashes, self.glosses
        if glosses is None:
            return self.found, hashes[self.found], self.weights
        weights = np.zeros(len(hashes))
        weights[self.found] = self.weights
        glossed = weights[glosses.sources].nonzero()[0]
        own, sources = self.found[~glosses.is_glossed[self.found]], glosses.sources[glossed]
        return (
            np.concatenate([sources, own]),
            np.concatenate([glosses.hashes[glossed], hashes[own]]),
            np.concatenate([weights[sources] * glosses.shares[glossed], weights[own]]),
        )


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

    def vectorize(self, terms: Terms) -> Vector:
        return self.vector_of(Features(terms, *self.weighting.weigh(terms)))

    def vector_of(self, features: Features) -> Vector:
        terms, numbers = features.terms, self.numbers(features.terms)
        if features.glosses is None:
            word_columns = self._word_columns[numbers[features.found]]
            known = (word_columns >= 0).nonzero()[0]
            word_columns, weights, origins = (
                word_columns[known],
                features.weights[known],
                features.found[known],
            )
            known_words = len(known)
        else:
            word_columns, weights, origins, known_words = self._glossed_words(features)
            # Backwards, so that each token is left with its best gloss.
            numbers[features.glosses.sources[::-1]] = self._lexicon_table.places_of(
                features.glosses.hashes[::-1]
            )
        other_columns = self._key_table.places_of(presence_keys(terms, numbers, self.block_weights))
        columns = np.concatenate([word_columns, distinct(other_columns.astype(np.int32))])
        values = self.idf.take(columns).astype(np.float64) if self.use_idf else np.ones(len(columns))
        values[: len(weights)] *= weights
        return Vector(columns, self._balanced(columns, values), known_words, len(features.found), origins)

    def _glossed_words(self, features: Features) -> tuple[Integers, Floats, Integers, int]:
        """Many words, such as the forms of one verb, can share a gloss. It gets the sum of their weights."""
        tokens, hashes, weights = features.in_english()
        columns = self._word_columns[self._lexicon_table.places_of(hashes)]
        known = (columns >= 0).nonzero()[0]
        known = known[(-weights[known]).argsort()]
        columns, heaviest, places = np.unique(columns[known], return_index=True, return_inverse=True)
        sums = np.bincount(places, weights[known], len(columns)).astype(np.float64)
        return columns, sums, tokens[known[heaviest]], len(distinct(tokens[known]))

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
