"""How like a topic's examples or words a page must be.

The numbers are logistic regressions, fitted on other subjects than those reported; docs/topics.md says which.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import log
from typing import NamedTuple

import numpy as np

from classifier.arrays import logistic
from classifier.topic.profile import Profile, at_unit_length, mean_profile

_TOPIC_STEMS = 1000
# How alike two pages on one topic usually are, by stems and by meaning. It stands in where examples are few.
_USUAL_SIMILARITY = (0.09, 0.45)
_COMPARED_EXAMPLES = 40


class Similarity(NamedTuple):
    profile: Profile
    stems_weight: float
    meaning_weight: float
    offset: float

    def relevance(self, page: Profile, allowance: float = 0.0) -> float:
        stems, meaning = self.profile.cosines(page)
        logit = self.stems_weight * _log(stems) + self.meaning_weight * meaning + self.offset
        return float(logistic(logit + allowance))


def similarity_to_words(words: Profile) -> Similarity:
    return Similarity(words, 0.34, 8.2, -2.0) if words.meaning.any() else Similarity(words, 0.9, 0.0, 2.7)


def similarity_to_examples(examples: Sequence[Profile]) -> Similarity:
    """Examples that are much alike make a narrow topic, and varied ones a broad topic."""
    profile, by_stems, by_meaning = _in_common(examples)
    # One or two examples show little of their topic, and a crawl that is too strict ends at once.
    # Many show it well, and the links that they rank best lead to its nearest neighbours too.
    leniency = 1.3 / len(examples) - 0.5 * max(1 - 3 / len(examples), 0)
    if not profile.meaning.any():
        return Similarity(profile, 1.75, 0.0, leniency - 1.58 * _log(by_stems) - 0.2)
    return Similarity(profile, 1.01, 3.57, leniency - 1.85 * _log(by_stems) + 1.64 * by_meaning - 5.48)


def similarity_to_lessons(examples: Sequence[Profile]) -> Similarity:
    """For a category, which meets pages on anything, and must take under one in a hundred of them wrongly."""
    profile, by_stems, by_meaning = _in_common(examples)
    # Lessons with nothing in common must not make a category that takes everything.
    by_stems, by_meaning = max(by_stems, 0.04), max(by_meaning, 0.45)
    if not profile.meaning.any():
        return Similarity(profile, 3.5, 0.0, -3.16 * _log(by_stems) - 0.4)
    return Similarity(profile, 1.65, 13.9, -1.35 * _log(by_stems) - 7.4 * by_meaning - 5.1)


def _in_common(examples: Sequence[Profile]) -> tuple[Profile, float, float]:
    """The examples' shared profile, and how alike two of them are by stems and by meaning."""
    count, mean = len(examples), mean_profile(examples, 10 * _TOPIC_STEMS)
    # What many examples share is the topic. What one has alone is its own subject.
    pages = Counter(stem for example in examples for stem in example.stems)
    shared = Counter({stem: weight * pages[stem] for stem, weight in mean.stems.items()})
    stems = at_unit_length(dict(shared.most_common(_TOPIC_STEMS)))
    pairs = [first.cosines(second) for first, second in combinations(examples[:_COMPARED_EXAMPLES], 2)]
    seen = np.mean(pairs or [_USUAL_SIMILARITY], axis=0)
    by_stems, by_meaning = ((seen * (count - 1) + _USUAL_SIMILARITY) / count).tolist()
    have_meaning = sum(bool(example.meaning.any()) for example in examples) * 2 > count
    return Profile(stems, mean.meaning * have_meaning), by_stems, by_meaning


def _log(cosine: float) -> float:
    return log(cosine + 0.01)
