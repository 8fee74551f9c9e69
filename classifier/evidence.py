"""What one piece of text says to a model."""

from typing import NamedTuple

from classifier.arrays import Floats
from classifier.weighting.terms import Terms
from classifier.weighting.vectorizer import Vector


class Evidence(NamedTuple):
    terms: Terms
    vector: Vector
    logits: Floats
    """Calibrated, one for each category. All 0 if the model knows none of the words."""
    language: str | None = None
