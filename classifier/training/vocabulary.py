"""Fit a vectorizer to the training pages: tuned sets, the lexicon, and document frequencies."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from classifier.arrays import Integers
from classifier.errors import InputError
from classifier.training.recipe import WORDS_ONLY, Recipe
from classifier.training.reductions import most_frequent_terms
from classifier.weighting.blocks import BLOCK_SHIFT, BLOCKS, MAX_LEXICON, distinct, presence_keys
from classifier.weighting.scheme import Weighting
from classifier.weighting.sets import tune_sets
from classifier.weighting.terms import Terms
from classifier.weighting.vectorizer import Vector, Vectorizer

Matrix = Any
"""A SciPy CSR array, with a row for each page."""

# The list counts two words as empty that tell topics apart.
STOP_WORDS = frozenset(ENGLISH_STOP_WORDS) - {"system", "interest"}
# In a corpus this small, a word on one page is still a good share of what is known.
SMALL_CORPUS = 300


def fit_vectorizer(pages: Sequence[Terms], recipe: Recipe) -> Vectorizer:
    if recipe.reduction != "none":
        recipe = replace(recipe, blocks=WORDS_ONLY)
    min_pages = 1 if len(pages) < SMALL_CORPUS else 2
    weighting = Weighting(recipe.weighting, STOP_WORDS)
    criteria = [weighting.criteria(terms) for terms in pages]
    if recipe.weighting == "afcc":
        weighting = replace(
            weighting, sets=tune_sets([inputs for _, _, inputs in criteria], recipe.power_law)
        )
    token_pages = Counter(token for terms in pages for token in terms.tokens)
    lexicon = sorted(token for token, count in token_pages.most_common(MAX_LEXICON) if count >= min_pages)
    empty = np.zeros(0, np.int64)
    vectorizer = Vectorizer(weighting, recipe.blocks, recipe.use_idf, lexicon, empty, empty, len(pages))

    def keys_of(terms: Terms, words: Integers) -> Integers:
        numbers = vectorizer.numbers(terms)
        return np.concatenate([numbers[words], distinct(presence_keys(terms, numbers, recipe.blocks))])

    found = np.concatenate(
        [keys_of(terms, words) for terms, (words, _, _) in zip(pages, criteria, strict=True)]
    )
    keys, frequencies = np.unique(found[found >= 0], return_counts=True)
    is_pair = keys >> BLOCK_SHIFT == BLOCKS.index("pairs")
    kept = frequencies >= np.where(
        is_pair, _min_pair_pages(frequencies[is_pair], min_pages, recipe), min_pages
    )
    vectorizer = replace(vectorizer, keys=keys[kept], document_frequencies=frequencies[kept])
    if not vectorizer.word_count:
        raise InputError("The pages have no words to learn from.")
    return (
        _most_frequent(vectorizer, pages, recipe.kept_dimensions) if recipe.reduction == "mft" else vectorizer
    )


def _most_frequent(vectorizer: Vectorizer, pages: Sequence[Terms], count: int) -> Vectorizer:
    matrix = stack(map(vectorizer.vectorize, pages), len(vectorizer.keys))
    kept = np.sort(most_frequent_terms(matrix)[:count])
    return replace(
        vectorizer,
        lexicon=vectorizer.words_at(kept),
        keys=np.arange(len(kept)),
        document_frequencies=vectorizer.document_frequencies[kept],
    )


def _min_pair_pages(frequencies: Integers, min_pages: int, recipe: Recipe) -> int:
    if len(frequencies) <= recipe.max_pairs:
        return min_pages + 1
    return max(min_pages, int(np.sort(frequencies)[-recipe.max_pairs - 1])) + 1


def stack(vectors: Iterable[Vector], width: int) -> Matrix:
    rows = list(vectors)
    starts = np.cumsum([0, *(len(vector.columns) for vector in rows)])
    index_type = np.int32 if starts[-1] < 2**31 else np.int64
    values = np.concatenate([vector.values for vector in rows])
    columns = np.concatenate([vector.columns for vector in rows], dtype=index_type)
    return sparse.csr_array((values, columns, starts.astype(index_type)), shape=(len(rows), width))
