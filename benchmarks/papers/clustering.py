"""The clustering experiments of [AFCC]."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import eigh
from scipy.stats import ttest_rel
from sklearn.preprocessing import normalize

from classifier.arrays import Flags, Floats, Integers
from classifier.clustering.bisection import UNPLACED, repeated_bisection
from classifier.clustering.term_table import TermTable, times_idf
from classifier.training.reductions import most_frequent_terms
from classifier.training.vocabulary import Matrix

SIZES = (100, 500, 1000, 2000, 5000)


def f1_of_clusters(labels: Integers, clusters: Integers) -> float:
    """The mean over categories, weighted by size, of the F1 of each one's best cluster."""
    placed = clusters != UNPLACED
    shared = np.zeros((labels.max() + 1, max(clusters.max() + 1, 1)))
    np.add.at(shared, (labels[placed], clusters[placed]), 1)
    sizes = np.bincount(labels)
    f1 = 2 * shared / np.maximum(sizes[:, None] + shared.sum(axis=0), 1)
    return float(f1.max(axis=1) @ sizes / len(labels))


def f1_by_size(
    table: TermTable,
    labels: Integers,
    weighting: str,
    *,
    idf: bool = False,
    lsi: bool = False,
    scale_columns: bool = True,
    power_law: bool | None = None,
    seeds: Sequence[int] = (0,),
) -> Floats:
    """Shape (seeds, sizes). `idf` is part of the weighting; `scale_columns` is IDF after the reduction."""
    matrix = table.weigh(weighting, power_law)
    if idf:
        matrix = times_idf(matrix)
    k = len(set(labels.tolist()))
    return np.array(
        [
            [f1_of_clusters(labels, repeated_bisection(reduced, k, seed)) for seed in seeds]
            for reduced in (_by_lsi(matrix) if lsi else _by_mft(matrix, scale_columns))
        ]
    ).T


def _by_mft(matrix: Matrix, scale_columns: bool) -> Iterator[Matrix]:
    order = most_frequent_terms(matrix)
    scaled = times_idf(matrix) if scale_columns else matrix
    return (scaled[:, order[:size]] for size in SIZES)


def _by_lsi(matrix: Matrix) -> Iterator[Matrix]:
    """One exact decomposition serves all sizes. With as many dimensions as pages, LSI changes no cosine."""
    matrix = normalize(matrix)
    values, vectors = eigh((matrix @ matrix.T).toarray(), driver="evd", overwrite_a=True)
    latent = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1]
    return (np.ascontiguousarray(latent[:, :size]) if size < len(latent) else matrix for size in SIZES)


def half_of(labels: Integers, seed: int) -> Flags:
    """Half of the pages of each category."""
    random, chosen = np.random.default_rng(seed), np.zeros(len(labels), bool)
    for category in np.unique(labels):
        rows = np.flatnonzero(labels == category)
        chosen[random.choice(rows, (len(rows) + 1) // 2, replace=False)] = True
    return chosen


def f1_of_halves(table: TermTable, labels: Integers, weightings: Sequence[str], samples: int) -> Floats:
    """Shape (weightings, samples, sizes). All weightings get the same halves, so the figures are paired."""
    figures = []
    for seed in range(samples):
        chosen = half_of(labels, seed)
        half = table.only_pages(chosen)
        figures.append([f1_by_size(half, labels[chosen], name, seeds=(seed,))[0] for name in weightings])
    return np.array(figures).swapaxes(0, 1)


def differences(first: Floats, second: Floats) -> list[str]:
    """For each size, the mean difference and the p of a paired two-tailed t-test, with the paper's stars."""
    return [
        f"{mean:+.3f}{'**' if p < 0.001 else '*' if p < 0.01 else ''} p={p:.1g}"
        for mean, p in zip((first - second).mean(axis=0), ttest_rel(first, second).pvalue, strict=True)
    ]
