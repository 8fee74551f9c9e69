"""What a crawl learns about links as it goes: which words and folders keep their promise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from heapq import nlargest
from typing import Any, NamedTuple, Self

import numpy as np

from classifier.arrays import Floats, logistic
from classifier.related import load_related_words
from classifier.topic.links import Phrases, link_words, read_phrases

_WORD_RATE = 1.5
_FOLDER_RATE = 0.3
_MAX_KEYS = 5000

Target = tuple[str, str]
"""A URL, and the anchor text of a link to it."""


class Observation(NamedTuple):
    target: Target
    logit: float
    """What its links promised, before correction."""
    relevance: float


@dataclass(frozen=True)
class Experience:
    pages: int = 0
    stems: dict[str, float] = field(default_factory=dict)
    folders: dict[str, float] = field(default_factory=dict)
    meaning: Floats = field(default_factory=lambda: np.zeros(load_related_words().vectors.shape[1]))

    def corrections(self, targets: Sequence[Target]) -> Floats:
        """What to add to the log-odds of each target."""
        if not (self.pages and targets):
            return np.zeros(len(targets))
        return self._corrections(targets, _read(targets))

    def after(self, observations: Sequence[Observation]) -> "Experience":
        """One step of a logistic regression."""
        targets, logits, relevances = zip(*observations, strict=True)
        phrases = _read(targets)
        surprises = relevances - logistic(logits + self._corrections(targets, phrases))
        stems, folders = dict(self.stems), dict(self.folders)
        steps = _WORD_RATE * surprises[phrases.owners] * phrases.weights
        for stem, step in zip(phrases.stems, steps.tolist(), strict=True):
            stems[stem] = stems.get(stem, 0.0) + step
        for (url, _), surprise in zip(targets, surprises.tolist(), strict=True):
            folders[_folder(url)] = folders.get(_folder(url), 0.0) + _FOLDER_RATE * surprise
        meaning = self.meaning + _WORD_RATE * surprises @ phrases.meanings
        return Experience(self.pages + len(observations), _bounded(stems), _bounded(folders), meaning)

    def _corrections(self, targets: Sequence[Target], phrases: Phrases) -> Floats:
        by_folder = np.array([self.folders.get(_folder(url), 0.0) for url, _ in targets])
        by_meaning = phrases.meanings @ self.meaning.astype(np.float32)
        corrections: Floats = phrases.along(self.stems) + by_meaning + by_folder
        return corrections

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"meaning": self.meaning.tolist()}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(data["pages"], data["stems"], data["folders"], np.array(data["meaning"]))


def _read(targets: Sequence[Target]) -> Phrases:
    return read_phrases([link_words(*target) for target in targets])


@lru_cache(maxsize=1 << 14)
def _folder(url: str) -> str:
    """The host and the first folder, which on most sites is the section."""
    return "/".join(url.partition("?")[0].split("/")[2:-1][:2])[:200]


def _bounded(weights: dict[str, float]) -> dict[str, float]:
    if len(weights) <= 2 * _MAX_KEYS:
        return weights
    return dict(nlargest(_MAX_KEYS, weights.items(), key=lambda item: abs(item[1])))
