"""Fits how far a mark reaches, by how well a simulated user's answers foretell the other pages."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from classifier.topic import Topic
from classifier.topic.revision import Revision, Sample, kernel_of, most_instructive, pulls_of
from classifier.topic.site import ALL_VIEWS
from classifier.topic.sketch import unpack
from classifier.topic.weights import Weights
from tools.fit_topics.crawls import Record

FIRST_SCALES = {"constant": 4.0, "prior": 0.05} | dict.fromkeys(ALL_VIEWS, 4.0)
"""Where the search starts."""

_AT_A_TIME, _LOOKS = 5, (10, 20)
_STEPS = (3, 3, 1.6)


class Answers(NamedTuple):
    """The marked pages come first, and then those that are to be foretold."""

    marked: int
    cosines: Mapping[str, np.ndarray]
    """Of each page with the marked ones."""
    priors: np.ndarray
    labels: np.ndarray


def fit(crawls: Sequence[tuple[Record, Topic, Weights]]) -> dict[str, float]:
    answers = [each for crawl in crawls for each in ask(*crawl)]
    scales, least = FIRST_SCALES, _loss(answers, FIRST_SCALES)
    for step in _STEPS:
        for name in FIRST_SCALES:
            for factor in (step, 1 / step):
                tried = scales | {name: round(scales[name] * factor, 4)}
                if (loss := _loss(answers, tried)) < least:
                    scales, least = tried, loss
                    break
    return scales


def ask(record: Record, topic: Topic, weights: Weights) -> Iterator[Answers]:
    """The user takes a page that counts neither way for wanted."""
    pages, marks = unpack(record.sketches), {}
    while True:
        revision = Revision(topic, Sample(record.sketches, record.examples, marks), weights)
        left = [place for place in range(pages.size) if place not in marks and place not in record.examples]
        if len(left) < 2 * _AT_A_TIME:
            return
        if len(marks) in _LOOKS:
            rows = np.array([*marks, *(place for place in left if not np.isnan(record.labels[place]))])
            cosines = {
                view: each[:, : len(marks)].copy() for view, each in revision.site.cosines_among(rows).items()
            }
            yield Answers(
                len(marks), cosines, revision.prior(revision.site.sample)[rows], record.labels[rows] == 1
            )
        if len(marks) >= _LOOKS[-1]:
            return
        unasked = unpack([record.sketches[place] for place in left])
        for place in most_instructive(unasked, revision.relevance(pages)[left], topic.threshold, _AT_A_TIME):
            marks[left[place]] = bool(record.labels[left[place]] != 0)


def _loss(answers: Sequence[Answers], scales: Mapping[str, float]) -> float:
    total = 0.0
    for marked, cosines, priors, labels in answers:
        kernel = kernel_of(cosines, priors, priors[:marked], scales)
        logits = (priors + kernel @ pulls_of(kernel[:marked], priors[:marked], labels[:marked]))[marked:]
        total += np.logaddexp(0, np.where(labels[marked:], -logits, logits)).sum() / (labels.sum() + 8)
    return total
