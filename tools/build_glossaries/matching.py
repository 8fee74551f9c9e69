"""Match each word of a language with its nearest English words."""

from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from classifier.arrays import Floats, Integers

_CANDIDATES = 8
_DIMENSIONS = 384
_CROWD = 5
_BATCH = 500


class Matches(NamedTuple):
    """A row for each word, with the best first."""

    english: Integers
    cosines: Floats
    margins: Floats
    """The cosine, less how near the English word is to the language's words at large (CSLS)."""


class Matcher:
    def __init__(self, english: Floats) -> None:
        english = normalize(english)
        centred = english - english.mean(axis=0)
        variances, axes = np.linalg.eigh(centred.T @ centred)
        # Halfway to equal variances, so that the first few axes do not drown the finer ones.
        self._axes = (axes / variances.clip(1e-6) ** 0.25)[:, -_DIMENSIONS:]
        self._english = self._placed(english)

    def nearest(self, vectors: Floats) -> Matches:
        import torch

        sources, targets = torch.from_numpy(self._placed(vectors)), torch.from_numpy(self._english)
        # Some English words, the hubs, are near to everything that the encoder does not know.
        crowd = sources[::4]
        crowding = torch.cat([(part @ crowd.T).topk(_CROWD).values.mean(1) for part in targets.split(_BATCH)])
        best = [
            torch.addmm(crowding / -2, part, targets.T).topk(_CANDIDATES) for part in sources.split(_BATCH)
        ]
        margins, english = (torch.cat(each) for each in zip(*best, strict=True))
        return Matches(english.numpy(), (margins + crowding[english] / 2).numpy(), margins.numpy())

    def _placed(self, vectors: Floats) -> Floats:
        """A language's mean says only which language it is."""
        vectors = normalize(vectors)
        placed: Floats = normalize((vectors - vectors.mean(axis=0)) @ self._axes)
        return placed
