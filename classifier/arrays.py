"""Array types, and the few operations on them that several modules need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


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
