"""What a crawl makes of its topic, once it has seen some of the site and the user's marks.

The same sample always gives the same revision, so a crawl stores only which pages those were.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from classifier.arrays import Floats, Integers, logistic
from classifier.topic import Topic
from classifier.topic.centroid import Centroid, choose_anchors, logits_of
from classifier.topic.site import ALL_VIEWS, Placed, Site
from classifier.topic.sketch import NAMED_RELEVANCE, Sketch, Sketches, sketch_links, unpack
from classifier.topic.weights import Linear, Weights, load_weights, weighed

SAMPLE_SIZE = 400

_FIRST_REVISION, _FEWEST_NEW_PAGES = 8, 4
# A revision costs more as the crawl grows, so they come at growing intervals.
_EARLY_GROWTH, _LATE_GROWTH = 0.2, 0.5
# With fewer pages than the first, the site has no say, and from the second on it has all of it.
_FEWEST_PAGES, _ENOUGH_PAGES = 6, 16
_STAND_INS = 3
# The odds of a site that is all on the topic begin to count at the first, and settle it at the second.
_MAY_BE_WHOLE, _IS_WHOLE = 0.25, 0.55
_ODDS_ON_A_WHOLE_SITE = 1.5
_NEWTON_STEPS = 8


class Sample(NamedTuple):
    sketches: Sequence[Sketch]
    examples: Sequence[int] = ()
    """The places of those that the topic was formed from."""
    marks: Mapping[int, bool] = {}
    """By place: whether the user wants it."""


class Revision:
    def __init__(self, topic: Topic, sample: Sample, weights: Weights | None = None) -> None:
        self._weights = weights = weights or load_weights()
        self._topic = topic
        self._marks = dict(sample.marks) | {len(sample.sketches) + n: False for n in range(len(topic.unlike))}
        self._examples = [row for row in sample.examples if row not in self._marks]
        self.site = site = Site(unpack([*sample.sketches, *topic.unlike]))
        self._say = float(np.clip((site.size - _FEWEST_PAGES) / (_ENOUGH_PAGES - _FEWEST_PAGES), 0, 1))
        self.centroid = self._grow() if self._say and topic.similarities else None
        if not (self.centroid and weights.pages):
            self._say = 0.0
        self._kind = _kind_of_site(self.centroid, weights) if self.centroid else (0.0, 0.0)
        # With no site, nothing tells what the unwanted pages share with the wanted ones, such as their menus.
        self._unlike = _Nearness(site.sample.sketches) if topic.unlike and not sample.sketches else None
        self._shifts = self._shifts_of({} if self._unlike else self._marks)

    def relevance(self, pages: Sketches) -> Floats:
        """From 0 to 1. A mark moves the pages that are like its own."""
        placed = self.site.place(pages)
        prior = self.prior(placed)
        relevance = pages.bounded(logistic(prior + self._shifts.of(placed, prior)))
        return (relevance * (1 - self._unlike.of(pages))).round(4) if self._unlike else relevance

    def prior(self, pages: Placed) -> Floats:
        """The log-odds of each page, before the marks move them."""
        matches = pages.sketches.matches
        logits = logits_of(matches["similarity"])
        if self.centroid and self._say:
            learnt = self._weights.pages[-1].logits(self.centroid.inputs(pages)).clip(-9, 9)
            is_whole, is_varied = self._kind
            # Among varied pages, the mean of the stated line and the site's is better than either.
            learnt += is_varied / 2 * (logits - learnt)
            # A site that is all on the topic has no rest to tell it from.
            learnt += is_whole * (logits + _ODDS_ON_A_WHOLE_SITE - learnt)
            logits += self._say * (learnt - logits)
        named = np.maximum(logits, logits_of(np.array(NAMED_RELEVANCE)))
        return np.where(matches["names_topic"], named, logits)

    def link_logits(self, targets: Sequence[tuple[str, str]], promised: Floats) -> Floats:
        """The log-odds of URLs, each with the text of a link to it, from what their links `promised`."""
        if not (self._say or self._marks):
            return promised
        placed = self.site.place(sketch_links(targets, logistic(promised), self._topic.is_glossed))
        if self.centroid and self._say and self._weights.queue:
            promised = promised + self._say * (
                self._weights.queue.logits(self.centroid.inputs(placed)) - promised
            )
        return promised + self._shifts.of(placed, promised)

    def _shifts_of(self, marks: Mapping[int, bool]) -> "Shifts":
        """Unwanted pages alone would say that nothing is wanted, so as many finds stand in for wanted ones.

        They are the finds that stand best after those marks, which may have turned a whole subject down.
        """
        site, scales = self.site, self._weights.linear["marks"]
        priors = self.prior(site.sample)
        shifts = Shifts(site, marks, priors, scales)
        if not marks or any(marks.values()):
            return shifts
        order = np.argsort(-priors - shifts.of(site.sample, priors), kind="stable").tolist()
        finds = [row for row in order if priors[row] > 0 and row not in marks]
        return Shifts(site, {**marks, **dict.fromkeys(finds[: len(marks)], True)}, priors, scales)

    def _grow(self) -> Centroid | None:
        """Each round starts from the same anchors, and there are only a few, so the topic cannot drift."""
        site, examples = self.site, self._examples
        wanted = [*examples, *(row for row, is_wanted in self._marks.items() if is_wanted)]
        unwanted = [row for row, is_wanted in self._marks.items() if not is_wanted]
        phrases = self._topic.phrases
        anchors: Floats = np.zeros(site.size)
        if phrases or not examples:
            # A topic that was extended may have several subjects, and each needs anchors of its own.
            is_extended = any(each.statement for each in self._topic.similarities)
            subjects = [(phrase,) for phrase in phrases] if phrases and is_extended else [phrases]
            anchors = np.max([choose_anchors(site, each, _STAND_INS) for each in subjects], axis=0)
        anchors[wanted], anchors[unwanted] = 1, 0
        if not anchors.any():
            return None
        words = () if examples else phrases  # Pages say more than words do.
        traits = {"has words": bool(words), "has examples": bool(examples), "anchors": np.log(anchors.sum())}
        centroid = Centroid(site, words, anchors, anchors, traits)
        for network in self._weights.pages[:-1]:
            beliefs = logistic(network.logits(centroid.sample_inputs))
            beliefs[wanted], beliefs[unwanted] = 1, 0
            centroid = Centroid(site, words, anchors, beliefs, traits)
        return centroid


def is_revision_due(revised_pages: int, new_pages: int) -> bool:
    growth = _EARLY_GROWTH if revised_pages < SAMPLE_SIZE else _LATE_GROWTH
    return new_pages >= max(_FEWEST_NEW_PAGES, growth * revised_pages, _FIRST_REVISION - revised_pages)


def _kind_of_site(centroid: Centroid, weights: Weights) -> tuple[float, float]:
    """From 0 to 1: whether it is all on the topic, and whether its pages are on all kinds of things."""
    traits = centroid.traits | {"constant": 1.0}
    is_whole, is_varied = (
        float(logistic(weighed(weights.linear.get(name, {}), traits)))
        for name in ("whole site", "varied site")
    )
    return min(max((is_whole - _MAY_BE_WHOLE) / (_IS_WHOLE - _MAY_BE_WHOLE), 0), 1), is_varied


class _Nearness:
    """Each page's cosine, by its stems, with the nearest of some others."""

    def __init__(self, others: Sketches) -> None:
        self._owners, keys, values = others.bags["stems"]
        self._keys, self._columns = np.unique(keys, return_inverse=True)
        self._values = values / np.sqrt(np.bincount(self._owners, values * values))[self._owners]

    def of(self, pages: Sketches) -> Floats:
        (owners, keys, values), nearness = pages.bags["stems"], np.zeros(pages.size)
        for page in np.unique(owners).tolist():
            own, vector = owners == page, np.zeros(len(self._keys))
            _, here, there = np.intersect1d(keys[own], self._keys, return_indices=True)
            vector[there] = values[own][here] / np.linalg.norm(values[own])
            nearness[page] = np.bincount(self._owners, self._values * vector[self._columns]).max()
        return nearness.clip(0, 1)


class Shifts:
    """How far the marks move each page's log-odds: a Gaussian process over the pages' cosines."""

    def __init__(self, site: Site, marks: Mapping[int, bool], priors: Floats, scales: Linear) -> None:
        self._site, self._scales = site, scales
        self._pulls = np.zeros(site.size)
        if marks:
            rows = np.array(list(marks))
            kernel = kernel_of(site.cosines_among(rows), priors[rows], priors[rows], scales)
            self._pulls[rows] = pulls_of(kernel, priors[rows], np.array(list(marks.values())))
        self._centroids = site.centroids(self._pulls[None]) if marks else None
        self._slope = float(self._pulls @ priors)

    def of(self, pages: Placed, priors: Floats) -> Floats:
        if self._centroids is None:
            return np.zeros(len(priors))
        scales, products = self._scales, self._site.products(pages, self._centroids)
        shifts: Floats = scales["constant"] * self._pulls.sum() + scales["prior"] * self._slope * priors
        for view in ALL_VIEWS:
            shifts += scales[view] * products[view][0]
        return shifts


def kernel_of(cosines: Mapping[str, Floats], priors: Floats, marked: Floats, scales: Linear) -> Floats:
    """The marks may move the line, change its steepness, and move the pages that are like theirs.

    It has a row for each of the `priors`, and a column for each of those of the `marked` pages.
    """
    kernel: Floats = scales["constant"] + scales["prior"] * np.outer(priors, marked)
    for view in ALL_VIEWS:
        kernel += scales[view] * cosines[view]
    return kernel


def pulls_of(kernel: Floats, priors: Floats, labels: Integers) -> Floats:
    """Laplace's approximation: how hard each mark pulls, at the likeliest shifts."""
    pulls = np.zeros(len(labels))
    for _ in range(_NEWTON_STEPS):
        beliefs = logistic(priors + kernel @ pulls)
        # The floor keeps a step from overshooting where a mark contradicts a sure prior.
        curvature = np.maximum(beliefs * (1 - beliefs), 0.1)
        pulls += np.linalg.solve(np.eye(len(labels)) + curvature[:, None] * kernel, labels - beliefs - pulls)
    return pulls


def most_instructive(pages: Sketches, relevances: Sequence[float], line: float, count: int) -> list[int]:
    """The places of pages that are near the line, and unlike each other. A listing teaches least."""
    cosines = Site(pages).cosines_among(np.arange(pages.size))
    likeness = ((cosines["stems"] + cosines["links"]) / 2).clip(0, 1)
    beliefs = logistic(logits_of(np.array(relevances)) - logits_of(np.array(line)))
    doubts = (beliefs * (1 - beliefs) + 1e-6) * np.where(pages.matches["is_listing"], 0.01, 1)
    chosen: list[int] = []
    while len(chosen) < min(count, pages.size):
        chosen.append(place := int(doubts.argmax()))
        doubts = doubts * (1 - 0.99 * likeness[place])
        doubts[chosen] = -1
    return chosen
