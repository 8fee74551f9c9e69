"""Fit a model's doubts to what its own kind of page looks like."""

from collections.abc import Sequence

from classifier.doubts import Doubts
from classifier.reading import Reading


def fit_doubts(held_out: Sequence[Reading]) -> Doubts:
    """`held_out` has readings of whole training pages, each by a scorer that did not see it."""
    return Doubts()
