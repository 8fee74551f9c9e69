"""Array types, and the few operations on them that several modules need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

_SMALL_PRODUCT = 1 << 18
"""The most multiplications for which OpenBLAS starts no threads."""


def product(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix`, a few rows at a time. Threads that BLAS wakes go on spinning, at the caller's cost."""
    step = max(_SMALL_PRODUCT // matrix.size, 1)
    result = np.empty((len(rows), matrix.shape[1]), np.result_type(rows, matrix))
    for start in range(0, len(rows), step):
        np.matmul(rows[start : start + step], matrix, out=result[start : start + step])
    return result


def unit(vector: Floats) -> Floats:
    """The vector at length 1. A vector of zeros stays as it is."""
    length = float(vector.dot(vector)) ** 0.5
    return vector / length if length else vector


def softmax(logits: Floats) -> Floats:
    """Probabilities along the last axis."""
    powers = np.exp(logits - np.maximum.reduce(logits, -1, keepdims=True))
    probabilities: Floats = powers / np.add.reduce(powers, -1, keepdims=True)
    return probabilities


def logistic(logits: Floats | float) -> Floats:
    """From log-odds to probabilities, in a form that cannot overflow."""
    probabilities: Floats = (1 + np.tanh(np.divide(logits, 2))) / 2
    return probabilities
