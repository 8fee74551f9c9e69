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
from classifier.topic.gist import Gist, at_unit_length, mean_gist

_TOPIC_STEMS = 1000
# How alike two pages on one topic usually are, by stems and by meaning. It stands in where examples are few.
_USUAL_LIKENESS = (0.09, 0.45)
_COMPARED_EXAMPLES = 40


class Likeness(NamedTuple):
    gist: Gist
    stems_weight: float
    meaning_weight: float
    offset: float

    def relevance(self, page: Gist, allowance: float) -> float:
        stems, meaning = self.gist.likeness(page)
        logit = self.stems_weight * _log(stems) + self.meaning_weight * meaning + self.offset
        return float(logistic(logit + allowance))


def likeness_to_words(words: Gist) -> Likeness:
    return Likeness(words, 0.34, 8.2, -2.0) if words.meaning.any() else Likeness(words, 0.9, 0.0, 2.7)


def likeness_to_examples(examples: Sequence[Gist]) -> Likeness:
    """Examples that are much alike make a narrow topic, and varied ones a broad topic."""
    count, mean = len(examples), mean_gist(examples, 10 * _TOPIC_STEMS)
    # What many examples share is the topic. What one has alone is its own subject.
    pages = Counter(stem for example in examples for stem in example.stems)
    shared = Counter({stem: weight * pages[stem] for stem, weight in mean.stems.items()})
    stems = at_unit_length(dict(shared.most_common(_TOPIC_STEMS)))
    pairs = [first.likeness(second) for first, second in combinations(examples[:_COMPARED_EXAMPLES], 2)]
    seen = np.mean(pairs or [_USUAL_LIKENESS], axis=0)
    by_stems, by_meaning = ((seen * (count - 1) + _USUAL_LIKENESS) / count).tolist()
    # One or two examples show little of their topic, and a crawl that is too strict ends at once.
    # Many show it well, and the links that they rank best lead to its nearest neighbours too.
    leniency = 1.3 / count - 0.5 * max(1 - 3 / count, 0)
    if sum(bool(example.meaning.any()) for example in examples) * 2 <= count:
        return Likeness(Gist(stems, 0 * mean.meaning), 1.75, 0.0, leniency - 1.58 * _log(by_stems) - 0.2)
    offset = leniency - 1.85 * _log(by_stems) + 1.64 * by_meaning - 5.48
    return Likeness(Gist(stems, mean.meaning), 1.01, 3.57, offset)


def _log(cosine: float) -> float:
    return log(cosine + 0.01)
