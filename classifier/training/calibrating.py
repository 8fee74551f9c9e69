"""Fit the calibration to the scores of pages that the scorer did not see."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from classifier.arrays import Floats, Integers
from classifier.calibration import Calibration


def fit_calibration(scores: Floats, known_words: Integers, labels: Integers) -> Calibration:
    spread = float(scores.std(axis=1).mean()) or 1.0
    expected = np.array([np.log(2 / spread), 0.1, 0.0])
    # Platt's soft targets: a handful of pages that were all guessed right must not give certainty.
    doubt = 1 / (len(labels) + 2)
    targets = np.eye(scores.shape[1])[labels] * (1 - doubt) + doubt / scores.shape[1]

    def loss(parameters: Floats) -> float:
        logits = Calibration(*parameters).logits(scores.astype(np.float64), known_words)
        surprise = -(targets * log_softmax(logits, axis=1)).sum()
        return float(surprise + (parameters - expected) ** 2 @ (0.5, 10, 500))

    bounds = [(expected[0] - 4, expected[0] + 4), (-1, 1), (-0.2, 0.2)]
    return Calibration(*minimize(loss, expected, bounds=bounds).x.tolist())
