"""Repeated bisection and then a global refinement, after Cluto's `rbr`.

The criterion is Cluto's I2: the sum of the pages' cosines with their clusters' centroids. For vectors of
length 1, that is the sum of the lengths of the clusters' total vectors.
"""

from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from classifier.arrays import Flags, Floats, Integers
from classifier.training.vocabulary import Matrix

UNPLACED = -1
_TRIALS = 10
_ROUNDS = 20
_REFINING_ROUNDS = 40
# If all pages that want to move did so at once, some would swap places for ever.
_MOVING_SHARE = 0.9
_LEAST_GAIN = 1e-4


class _Split(NamedTuple):
    gain: float
    parts: tuple[Integers, Integers]


def repeated_bisection(matrix: Matrix, k: int, seed: int = 0) -> Integers:
    """Each row's cluster, for a sparse or dense matrix. An empty row is `UNPLACED`.

    There are fewer than `k` clusters only if the rows cannot be told apart any further.
    """
    random = np.random.default_rng(seed)
    labels = np.full(matrix.shape[0], UNPLACED)
    placed = np.flatnonzero(row_norms(matrix) > 0) if matrix.shape[1] else labels[:0]
    if not placed.size:
        return labels
    matrix = normalize(matrix)
    clusters = [placed]
    splits: list[_Split] = []
    while len(clusters) < k:
        splits += [_bisect(matrix, rows, random) for rows in clusters[len(splits) :]]
        best = int(np.argmax([split.gain for split in splits]))
        if splits[best].gain < _LEAST_GAIN:
            break
        del clusters[best]
        clusters += splits.pop(best).parts
    for number, rows in enumerate(clusters):
        labels[rows] = number
    labels[placed] = _refine(matrix[placed], labels[placed], len(clusters), random)
    return labels


def _bisect(whole: Matrix, rows: Integers, random: np.random.Generator) -> _Split:
    """The best of several trials, which run side by side as columns."""
    matrix = whole[rows]
    transposed = matrix.T
    with_all = (matrix @ np.asarray(matrix.sum(axis=0)).ravel())[:, None]
    firsts = _dense(matrix[random.integers(len(rows), size=_TRIALS)])
    near_first = matrix @ firsts.T
    # The second seed is likelier the further it is from the first, so it is hardly ever a copy of it.
    luck = random.exponential(size=near_first.shape)
    seconds = _dense(matrix[((1 - near_first) / luck).argmax(axis=0)])
    lean = matrix @ seconds.T - near_first
    sides: Flags = np.where(lean == 0, random.random(lean.shape) < 0.5, lean > 0)
    best_value, best_sides = 0.0, sides[:, 0]
    for _ in range(_ROUNDS):
        members = sides.astype(np.float32)
        with_second = matrix @ (transposed @ members)
        with_first = with_all - with_second
        first, second = _lengths(1 - members, with_first), _lengths(members, with_second)
        trial = int((first + second).argmax())
        if first[trial] + second[trial] > best_value:
            best_value, best_sides = float(first[trial] + second[trial]), sides[:, trial]
        towards_second = 1 - 2 * members
        gains = _growth(second, with_second, towards_second) + _growth(first, with_first, -towards_second)
        if not (wanting := gains > _LEAST_GAIN).any():
            break
        sides = sides ^ (wanting & (random.random(sides.shape, np.float32) < _MOVING_SHARE))
    parts = rows[best_sides], rows[~best_sides]
    gain = best_value - float(np.sqrt(with_all.sum())) if all(map(len, parts)) else 0.0
    return _Split(gain, parts)


def _refine(matrix: Matrix, labels: Integers, k: int, random: np.random.Generator) -> Integers:
    rows, transposed = np.arange(len(labels)), matrix.T
    best_value, best_labels = 0.0, labels
    for _ in range(_REFINING_ROUNDS):
        members = (labels[:, None] == np.arange(k)).astype(np.float32)
        dots = matrix @ (transposed @ members)
        lengths = _lengths(members, dots)
        if lengths.sum() > best_value and members.any(axis=0).all():
            best_value, best_labels = float(lengths.sum()), labels
        growth = _growth(lengths, dots, 1 - 2 * members)
        gains = (growth + growth[rows, labels][:, None]) * (1 - members)
        if not (wanting := gains.max(axis=1) > _LEAST_GAIN).any():
            break
        labels = np.where(wanting & (random.random(len(rows)) < _MOVING_SHARE), gains.argmax(axis=1), labels)
    return best_labels


def _lengths(members: Floats, dots: Floats) -> Floats:
    """Of each cluster's total vector, from the pages' dot products with it."""
    lengths: Floats = np.sqrt(np.maximum(np.einsum("ij,ij->j", members, dots), 0))
    return lengths


def _growth(lengths: Floats, dots: Floats, signs: Floats) -> Floats:
    """How much longer a total vector gets if one page joins it (+1) or leaves it (-1)."""
    change = 2 * signs * dots + 1
    growth: Floats = change / (np.sqrt(np.maximum(lengths**2 + change, 0)) + lengths + 1e-9)
    return growth


def _dense(matrix: Matrix) -> Floats:
    dense: Floats = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    return dense
