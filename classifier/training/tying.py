"""Tie related words together while centroids are refined, so that "heron" learns from "sparrow".

The tie is linear in the words, so it folds back into one weight for each word and category.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from classifier.arrays import Floats, Integers
from classifier.related import load_related_words
from classifier.scorers import Centroids
from classifier.training.centroids import centroids_from, refine
from classifier.training.vocabulary import SMALL_CORPUS, Matrix
from classifier.weighting.blocks import BLOCK_SHIFT, BLOCKS
from classifier.weighting.vectorizer import Vectorizer

# The vectors are for English. In another language, the few words that they know would mislead.
_ENGLISH_SHARE = 0.7
_TIED_BLOCKS = [BLOCKS.index(name) for name in ("words", "opening", "title", "url")]
# The length of a page's meaning, beside its vector of length 1. With few pages, it must carry more.
_STRENGTH, _SMALL_CORPUS_STRENGTH = 0.4, 1.0


def is_english(vectorizer: Vectorizer) -> bool:
    columns = np.arange(vectorizer.word_count)
    covered = load_related_words().rows(vectorizer.words_at(columns)) >= 0
    return bool(np.average(covered, weights=vectorizer.document_frequencies[columns]) >= _ENGLISH_SHARE)


def with_unseen_words(vectorizer: Vectorizer) -> Vectorizer:
    """Add the related words that no training page has. Their ties alone will give them weight."""
    known = vectorizer.weighting.stop_words.union(vectorizer.lexicon)
    unseen = [word for word in load_related_words().words if word not in known]
    numbers = len(vectorizer.lexicon) + np.arange(len(unseen))
    return replace(
        vectorizer,
        lexicon=[*vectorizer.lexicon, *unseen],
        keys=np.insert(vectorizer.keys, vectorizer.word_count, numbers),
        document_frequencies=np.insert(vectorizer.document_frequencies, vectorizer.word_count, 0 * numbers),
    )


@dataclass(frozen=True)
class Ties:
    words: Matrix
    """From features to the rows of `vectors`."""
    vectors: Floats
    strength: float

    def refined_centroids(
        self, matrix: Matrix, labels: Integers, categories: int, row_weights: Floats
    ) -> Centroids:
        meanings = matrix @ self.words @ self.vectors
        scale = self.strength / max(float(np.linalg.norm(meanings, axis=1).mean()), 1e-6)
        # Unseen words have empty columns, which would only slow the refinement down.
        used = np.flatnonzero(np.bincount(matrix.indices, minlength=matrix.shape[1]))
        weights, offsets = refine(
            sparse.hstack([matrix[:, used], sparse.csr_array(meanings * scale)], "csr"),
            labels,
            categories,
            row_weights,
        )
        folded = self.words @ (self.vectors @ weights[len(used) :] * scale)
        folded[used] += weights[: len(used)]
        return centroids_from(folded, offsets)


def tie_words(vectorizer: Vectorizer) -> Ties:
    related = load_related_words()
    blocks = vectorizer.keys >> BLOCK_SHIFT
    columns = np.flatnonzero(np.isin(blocks, _TIED_BLOCKS))
    rows = related.rows(vectorizer.lexicon)[vectorizer.keys[columns] - (blocks[columns] << BLOCK_SHIFT)]
    places = columns[rows >= 0], rows[rows >= 0]
    is_small = vectorizer.page_count < SMALL_CORPUS
    # A few pages cannot show which words are common, so the web's own figures say.
    weights = related.idf[places[1]] if is_small else np.ones(len(places[1]), np.float32)
    words = sparse.csr_array((weights, places), shape=(len(blocks), len(related.words)))
    return Ties(words, related.vectors, _SMALL_CORPUS_STRENGTH if is_small else _STRENGTH)
