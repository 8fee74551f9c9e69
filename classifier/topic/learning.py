"""A topic that learns from the pages as they come, in memory, for a spider that has no store."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifier.arrays import Floats
from classifier.page import Link, Page
from classifier.topic import Topic
from classifier.topic.experience import Experience, Observation
from classifier.topic.links import place_logits
from classifier.topic.revision import SAMPLE_SIZE, Revision, Sample, is_revision_due
from classifier.topic.sketch import Sketch, sketch_page, unpack
from classifier.verdict import Verdict


class Judged(NamedTuple):
    page: Page
    verdict: Verdict
    relevance: float


class LearningTopic:
    """It is revised as a crawl's topic is, but no page is judged again."""

    def __init__(self, topic: Topic) -> None:
        self.model, self._topic = topic.model, topic
        self._revision = Revision(topic, Sample([])) if topic.unlike else None
        self._experience = Experience()
        self._examples: dict[str, Sketch] = {}
        self._sample: list[Sketch] = []
        self._chance = random.Random(0)
        self._pages = self._revised_pages = 0

    def judge(self, page: Page, anchor: str = "", promised: float | None = None) -> Judged:
        """The link that led to it had this `anchor`, and `promised` these log-odds."""
        topic, features = self._topic, self.model.features(page)
        verdict, profile = self.model.classify_page(page, features), topic.profile_of(page, features)
        match = topic.match_with_entries(page, profile, verdict)
        relevance = match.relevance
        if topic.similarities or topic.unlike:
            self._learn_from(page.url, sketch := sketch_page(page, profile, match))
            relevance = self._revision.relevance(unpack([sketch]))[0] if self._revision else relevance
        if promised is not None and not match.is_listing:
            self._experience = self._experience.after([Observation((page.url, anchor), promised, relevance)])
        return Judged(page, verdict, float(relevance))

    def rank(self, links: Sequence[Link], source: Judged | None) -> tuple[list[float], list[float]]:
        """The log-odds of some links on a page: by themselves, and with all that has been learnt."""
        if not links:
            return [], []
        relevance = source.relevance if source else self._topic.threshold
        crowd = max(sum(not link.in_menu for link in source.page.links), 1) if source else 1
        places = np.array([(relevance, crowd, link.in_menu) for link in links]).T
        promised: Floats = self._topic.link_logits(links) + place_logits(*places)
        targets = [(link.url, link.anchor) for link in links]
        logits: Floats = promised + self._experience.corrections(targets)
        if self._revision:
            logits = self._revision.link_logits(targets, logits)
        return promised.tolist(), logits.tolist()

    def _learn_from(self, url: str, sketch: Sketch) -> None:
        self._pages += 1
        if url in self._topic.examples:
            self._examples[url] = sketch
        elif len(self._sample) < SAMPLE_SIZE:
            self._sample.append(sketch)
        elif (place := self._chance.randrange(self._pages)) < SAMPLE_SIZE:
            self._sample[place] = sketch
        if is_revision_due(self._revised_pages, self._pages - self._revised_pages):
            sample = Sample([*self._examples.values(), *self._sample], range(len(self._examples)))
            self._revision, self._revised_pages = Revision(self._topic, sample), self._pages
