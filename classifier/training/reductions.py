"""Fewer dimensions: the most frequent terms (MFT), or latent semantic indexing (LSI)."""

from typing import Any

import numpy as np
from sklearn.utils.extmath import randomized_svd

from classifier.arrays import Floats, Integers


def most_frequent_terms(matrix: Any) -> Integers:
    """The columns of a CSR array in MFT's order, so that any number can be taken from the top.

    Each page ranks its terms by weight, equal ones in the order stored. Terms that come first on some page
    lead, by how often they do and then by their greatest weight. Those that come second follow, and so on.
    """
    width = matrix.shape[1]
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    # Positive floats sort as their bits do, and one key sorts much faster than two.
    order = np.argsort((rows << 32) - matrix.data.astype(np.float32).view(np.int32), kind="stable")
    columns, weights, ranks = (
        matrix.indices[order],
        matrix.data[order],
        np.arange(len(rows)) - matrix.indptr[rows],
    )
    best_ranks = np.full(width, width)
    np.minimum.at(best_ranks, columns, ranks)
    at_best = ranks == best_ranks[columns]
    greatest = np.zeros(width, weights.dtype)
    np.maximum.at(greatest, columns[at_best], weights[at_best])
    times = np.bincount(columns[at_best], minlength=width)
    ranked: Integers = np.lexsort((-greatest, -times, best_ranks))[: np.count_nonzero(times)]
    return ranked


def latent_axes(matrix: Any, dimensions: int) -> Floats:
    """Shape (features, dimensions), or narrower where the matrix has no more to give."""
    _, strengths, axes = randomized_svd(matrix, min(dimensions, *matrix.shape), n_iter=4, random_state=0)
    return np.ascontiguousarray(axes[strengths >= 1e-4 * strengths[0]].T, np.float32)
