"""Plain centroids, which are class means, and refined ones, which are moved until they tell classes apart."""

import numpy as np
from sklearn.preprocessing import normalize

from classifier.arrays import Floats, Integers
from classifier.scorers import Centroids
from classifier.training.vocabulary import Matrix

_PULL = 0.4
_STEPS = 16
_STEP_DAMPING = 0.05


def class_means(matrix: Matrix, labels: Integers, categories: int) -> Floats:
    """Shape (features, categories), each column at length 1."""
    means: Floats = normalize(matrix.T @ np.eye(categories, dtype=np.float32)[labels], axis=0)
    return np.ascontiguousarray(means)


def plain_centroids(matrix: Matrix, labels: Integers, categories: int) -> Centroids:
    return Centroids(class_means(matrix, labels, categories), np.ones(categories), np.zeros(categories))


def refined_centroids(
    matrix: Matrix, labels: Integers, categories: int, row_weights: Floats | None = None
) -> Centroids:
    return centroids_from(*refine(matrix, labels, categories, row_weights))


def centroids_from(weights: Floats, offsets: Floats) -> Centroids:
    directions, lengths = normalize(weights, axis=0, return_norm=True)
    return Centroids(np.ascontiguousarray(directions, np.float32), lengths, offsets)


def refine(
    matrix: Matrix, labels: Integers, categories: int, row_weights: Floats | None
) -> tuple[Floats, Floats]:
    """Start at the class means. Move each towards its own far pages, and away from others that are near.

    The loss is the squared shortfall from a margin, with a pull back to the start, which is what keeps
    a category of five examples close to their mean. It is minimised by conjugate gradients.
    """
    members = np.eye(categories, dtype=bool)[labels]
    sides = np.where(members, 1, -1).astype(np.float32)
    rarity = len(labels) / categories / np.maximum(members.sum(axis=0), 1)
    stakes = np.where(members, rarity, 1).astype(np.float32)
    if row_weights is not None:
        stakes *= row_weights[:, None]
    means = class_means(matrix, labels, categories)
    start = means - means.mean(axis=1, keepdims=True)
    # The last row of `moves` and of each direction belongs to the offsets.
    moves = np.zeros((matrix.shape[1] + 1, categories), np.float32)
    moves[-1] = np.average(sides, axis=0, weights=stakes)
    direction, last_gradient = np.zeros_like(moves), np.zeros_like(moves)
    last_size: Floats = np.full(categories, np.inf, np.float32)
    # Common features bend the loss far more than rare ones, so they take shorter steps.
    bend = np.append(np.bincount(matrix.indices, matrix.data**2, matrix.shape[1]), len(labels))
    step_sizes = (1 / (_PULL + _STEP_DAMPING * bend)).astype(np.float32)[:, None]
    scores = matrix @ start + moves[-1]
    for _ in range(_STEPS):
        errors = -stakes * sides * np.maximum(1 - sides * scores, 0)
        gradient = _PULL * moves
        gradient[:-1] += matrix.T @ errors
        gradient[-1] += errors.sum(axis=0)
        descent = step_sizes * gradient
        size = _dots(descent, gradient) + 1e-20
        direction *= np.maximum((size - _dots(descent, last_gradient)) / last_size, 0)
        direction -= descent
        change = matrix @ direction[:-1] + direction[-1]
        pull_slope, pull_curve = _PULL * _dots(moves, direction), _PULL * _dots(direction, direction) + 1e-20
        step = np.zeros(categories, np.float32)
        for _ in range(6):  # Newton's method along the direction, where the loss is piecewise quadratic.
            shortfall = np.maximum(1 - sides * (scores + step * change), 0)
            slope = pull_slope + step * pull_curve - _dots(stakes * sides * shortfall, change)
            step -= slope / (pull_curve + _dots(stakes * (shortfall > 0) * change, change))
        moves += step * direction
        scores += step * change
        last_gradient, last_size = gradient, size
    return start + moves[:-1], moves[-1].copy()


def _dots(first: Floats, second: Floats) -> Floats:
    """The dot product of each column with its counterpart."""
    dots: Floats = np.einsum("ij,ij->j", first, second)
    return dots
