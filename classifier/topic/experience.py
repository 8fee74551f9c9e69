"""What a crawl learns about links as it goes: which words and folders keep their promise.

It learns from the topic's own relevance, which is fixed, so the ranking cannot drift off the topic.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from typing import Any, Self

import numpy as np

from classifier.arrays import Floats, logistic
from classifier.related import load_related_words
from classifier.topic.links import Phrases, link_words, read_phrases

_WORD_RATE = 1.5
_FOLDER_RATE = 0.3
_MAX_KEYS = 5000

Target = tuple[str, str]
"""A URL, and the anchor text of a link to it."""


@dataclass
class Experience:
    pages: int = 0
    stems: dict[str, float] = field(default_factory=dict)
    folders: dict[str, float] = field(default_factory=dict)
    meaning: Floats = field(default_factory=lambda: np.zeros(load_related_words().vectors.shape[1]))

    def corrections(self, targets: Sequence[Target]) -> Floats:
        """What to add to the log-odds of each target."""
        if not (self.pages and targets):
            return np.zeros(len(targets))
        return self._corrections(targets, read_phrases([link_words(*target) for target in targets]))

    def learn(self, target: Target, logit: float, relevance: float) -> None:
        """One step of a logistic regression. `logit` is what was expected of the page before correction."""
        phrases = read_phrases([link_words(*target)])
        surprise = relevance - float(logistic(logit + self._corrections([target], phrases)[0]))
        self.pages += 1
        self.meaning = self.meaning + _WORD_RATE * surprise * phrases.meanings[0]
        for stem, weight in zip(phrases.stems, phrases.weights.tolist(), strict=True):
            self.stems[stem] = self.stems.get(stem, 0.0) + _WORD_RATE * surprise * weight
        folder = _folder(target[0])
        self.folders[folder] = self.folders.get(folder, 0.0) + _FOLDER_RATE * surprise
        self.stems, self.folders = _bounded(self.stems), _bounded(self.folders)

    def _corrections(self, targets: Sequence[Target], phrases: Phrases) -> Floats:
        by_folder = np.array([self.folders.get(_folder(url), 0.0) for url, _ in targets])
        corrections: Floats = phrases.along(self.stems) + phrases.meanings @ self.meaning + by_folder
        return corrections

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"meaning": self.meaning.tolist()}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(data["pages"], data["stems"], data["folders"], np.array(data["meaning"]))


def _folder(url: str) -> str:
    """The host and the first folder, which on most sites is the section."""
    return "/".join(url.partition("?")[0].split("/")[2:-1][:2])[:200]


def _bounded(weights: dict[str, float]) -> dict[str, float]:
    if len(weights) <= 2 * _MAX_KEYS:
        return weights
    return dict(nlargest(_MAX_KEYS, weights.items(), key=lambda item: abs(item[1])))
