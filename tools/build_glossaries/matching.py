"""Match each word of a language with its nearest English words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from classifier.arrays import Floats, Integers
from tools.build_glossaries.encoding import WordVectors
from tools.build_glossaries.words import english_words, homographs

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
    def __init__(self, vectors: WordVectors) -> None:
        self._vectors, english = vectors, normalize(vectors.of(english_words()))
        centred = english - english.mean(axis=0)
        variances, axes = np.linalg.eigh(centred.T @ centred)
        # Halfway to equal variances, so that the first few axes do not drown the finer ones.
        self._axes = (axes / variances.clip(1e-6) ** 0.25)[:, -_DIMENSIONS:]
        self._english = self._placed(english)

    def match(self, language: str, words: Sequence[str]) -> Matches:
        return self.with_homographs(self._nearest(self._vectors.of(words)), language, words)

    def with_homographs(self, matches: Matches, language: str, words: Sequence[str]) -> Matches:
        places, frame = homographs(language, words)
        if places:
            shared = [words[place].capitalize() if language == "de" else words[place] for place in places]
            for table, rows in zip(matches, self._nearest(self._vectors.of(shared, frame)), strict=True):
                table[places] = rows
        return matches

    def _nearest(self, vectors: Floats) -> Matches:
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
