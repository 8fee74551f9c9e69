"""From a scorer's numbers to logits whose softmax is a probability to believe."""

from typing import NamedTuple

import numpy as np

from classifier.arrays import Floats, Integers

_FULL_PAGE_WORDS = 200


class Calibration(NamedTuple):
    """A temperature that depends on the evidence, since every vector has length 1, however few its words."""

    log_sharpness: float = 1.5
    slope: float = 0.0
    curve: float = 0.0

    def logits(self, scores: Floats, known_words: Integers | int) -> Floats:
        """For one page, or for a row of `scores` and a count for each of many."""
        shortness = shortness_of(known_words)
        sharpness = np.exp(self.log_sharpness + self.slope * shortness + self.curve * shortness**2)
        logits: Floats = scores * sharpness[..., None]
        return logits


def shortness_of(known_words: Integers | int) -> Floats:
    """0 for a full page, and less for a shorter one."""
    shortness: Floats = np.log(np.minimum(np.maximum(known_words, 1) / _FULL_PAGE_WORDS, 1.0))
    return shortness
