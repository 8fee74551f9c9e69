"""How like a topic's examples or words a page must be, measured against the web at large."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import log
from typing import NamedTuple

import numpy as np

from classifier.arrays import logistic
from classifier.topic.profile import Profile, at_unit_length, mean_profile
from classifier.topic.weights import load_weights, weighed

_TOPIC_STEMS = 1000
# How alike two pages on one topic usually are, by stems and by meaning. It stands in where examples are few.
_USUAL_SIMILARITY = (0.09, 0.45)
# Examples that are more alike than this come from one template, which says nothing of their topic's breadth.
_MOST_SIMILARITY = (0.2, 0.7)
_COMPARED_EXAMPLES = 40


class Similarity(NamedTuple):
    profile: Profile
    stems_weight: float
    meaning_weight: float
    offset: float
    by_stems: Sequence[float] | None = None
    """The weight of the stems and the offset for a page that has no meaning, as one in another language."""
    statement: int = 0
    """Those that were stated together are averaged. A topic that was extended has several statements."""

    def relevance(self, page: Profile, allowance: float = 0.0) -> float:
        stems, meaning = self.profile.cosines(page)
        if self.by_stems and not page.meaning.any():
            return float(logistic(self.by_stems[0] * log_of(stems) + self.by_stems[1] + allowance))
        logit = self.stems_weight * log_of(stems) + self.meaning_weight * meaning + self.offset
        return float(logistic(logit + allowance))


def similarity_to_words(words: Profile) -> Similarity:
    return _fitted("words", words, {"constant": 1.0})


def similarity_to_examples(examples: Sequence[Profile]) -> Similarity:
    return _fitted("examples", *traits_of(examples))


def traits_of(examples: Sequence[Profile]) -> tuple[Profile, dict[str, float]]:
    """The examples' shared profile, and what sets how near to it a page must be.

    Examples that are much alike make a narrow topic, and varied ones a broad topic. One or two show
    little of it.
    """
    profile, by_stems, by_meaning = _in_common(examples)
    return profile, {
        "common stems": log_of(min(by_stems, _MOST_SIMILARITY[0])),
        "common meaning": min(by_meaning, _MOST_SIMILARITY[1]),
        "fewness": 1 / len(examples),
        "constant": 1.0,
    }


def similarity_to_lessons(examples: Sequence[Profile]) -> Similarity:
    """For a category, which meets pages on anything, and must take under one in a hundred of them wrongly."""
    profile, by_stems, by_meaning = _in_common(examples)
    # Lessons with nothing in common must not make a category that takes everything.
    by_stems, by_meaning = max(by_stems, 0.04), max(by_meaning, 0.45)
    if not profile.meaning.any():
        return Similarity(profile, 3.5, 0.0, -3.16 * log_of(by_stems) - 0.4)
    return Similarity(profile, 1.65, 13.9, -1.35 * log_of(by_stems) - 7.4 * by_meaning - 5.1)


def _fitted(kind: str, profile: Profile, traits: Mapping[str, float]) -> Similarity:
    both, stems_alone = (load_weights().linear[name] for name in (kind, f"{kind} by stems"))
    by_stems = stems_alone["stems"], weighed(stems_alone, traits)
    if not profile.meaning.any():
        return Similarity(profile, by_stems[0], 0.0, by_stems[1])
    return Similarity(profile, both["stems"], both["meaning"], weighed(both, traits), by_stems)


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
    return Profile(stems, mean.meaning * have_meaning, mean.languages), by_stems, by_meaning


def log_of(cosine: float) -> float:
    return log(cosine + 0.01)
