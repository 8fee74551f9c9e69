"""A model gives a page its verdict: by its text first, then with the help of the pages it links to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from classifier.abstention import Abstention, wall_reason
from classifier.arrays import Floats, softmax
from classifier.calibration import Calibration
from classifier.errors import PageRefusedError
from classifier.evidence import Evidence
from classifier.fallback import Fallback
from classifier.kinds.decision import kind_of
from classifier.languages.detection import language_of
from classifier.languages.reading import features_in, plain_features
from classifier.languages.spelling import JOINT
from classifier.page import Page, Summary
from classifier.public_page import Content, parsed
from classifier.scorers import Scorer
from classifier.verdict import Alternative, Verdict
from classifier.weighting.vectorizer import Features, Vectorizer

_ALTERNATIVES = 3
_DECIDING_WORDS = 6


class HeldOut(NamedTuple):
    """How the recipe did in training, on pages that it had not seen."""

    right: int = 0
    pages: int = 0


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """`name`, `categories` and `classify` are public. One model can serve many threads."""

    name: str
    categories: tuple[str, ...]
    vectorizer: Vectorizer
    scorer: Scorer
    plain_centroids: Floats
    """The mean of each category's `words` block, at length 1. Shape (words, categories)."""
    calibration: Calibration
    fallback: Fallback
    abstention: Abstention
    held_out: HeldOut
    glossed: Mapping[str, Calibration] = field(default_factory=dict, kw_only=True)
    """The languages that it reads through their English glosses, each with its own calibration."""

    def __repr__(self) -> str:
        return f"<Model {self.name!r} with {len(self.categories)} categories>"

    def classify(self, html: Content, url: str = "") -> Verdict:
        """Of HTML, a PDF's bytes or a read page. It uses no network, so linked pages have no say."""
        try:
            page = parsed(html, url)
        except PageRefusedError as refusal:
            return Verdict(url, reason=str(refusal), model=self.name)
        return self.classify_page(page)

    def features(self, page: Page) -> Features:
        """Counting is most of the work, so whoever asks several things about a page passes these along."""
        language, weighting = language_of(page), self.vectorizer.weighting
        if language in self.glossed:
            return features_in(language, page, weighting)
        return plain_features(page, weighting, language)

    def classify_page(self, page: Page, features: Features | None = None) -> Verdict:
        """The verdict by the text. For a thin page it also names the links that `refine` could use."""
        own = self.read(page, features)
        verdict = self._verdict(page, [own], own.logits)
        wanted = self.fallback.wanted_links(page, own, self.plain_centroids)
        return replace(verdict, wanted_links=wanted) if wanted and not wall_reason(page) else verdict

    def refine(self, page: Page, summaries: Sequence[Summary], features: Features | None = None) -> Verdict:
        """The final verdict on a thin page, from its text and whatever summaries could be had."""
        own = self.read(page, features)
        return self._verdict(page, *self.fallback.combine(page, own, summaries, self.read))

    def read(self, page: Page, features: Features | None = None) -> Evidence:
        features = features or self.features(page)
        terms, vector = features.terms, self.vectorizer.vector_of(features)
        if not vector.known_words:
            return Evidence(terms, vector, np.zeros(len(self.categories)), features.language)
        calibration = self.glossed.get(features.language or "", self.calibration)
        logits = calibration.logits(self.scorer.score(vector), vector.known_words)
        return Evidence(terms, vector, logits, features.language)

    def _verdict(self, page: Page, evidence: Sequence[Evidence], logits: Floats) -> Verdict:
        reason = self.abstention.reason(page, evidence, logits)
        facts = Verdict(
            url=page.url,
            title=page.title,
            reason=reason,
            model=self.name,
            kind=None if reason and wall_reason(page) else kind_of(page),
            published_at=page.published_at or None,
            author=page.author or None,
            language=evidence[0].language,
        )
        if not any(item.vector.known_words for item in evidence):
            return facts
        # What such a page shares with the model is chance. A model that a user trained has always shown it.
        if self.glossed and self.abstention.foreign_language(evidence):
            return facts
        scores = softmax(logits).tolist()
        order = sorted(range(len(scores)), key=logits.tolist().__getitem__, reverse=True)[: _ALTERNATIVES + 1]
        guesses = tuple(Alternative(self.categories[index], round(scores[index], 4)) for index in order)
        return replace(
            facts,
            category=None if reason else guesses[0].category,
            score=None if reason else guesses[0].score,
            method="links" if len(evidence) > 1 else "text",
            alternatives=guesses if reason else guesses[1:],
            terms=() if reason else self._deciding_words(evidence, order[0]),
            scores=dict(zip(self.categories, scores, strict=True)),
        )

    def _deciding_words(self, evidence: Sequence[Evidence], category: int) -> tuple[str, ...]:
        weighed: list[tuple[float, str, str]] = []
        for terms, vector, *_ in evidence:
            pull = np.bincount(vector.origins, self.scorer.word_evidence(vector, category))
            best = (-pull).argsort()[:_DECIDING_WORDS]
            best = best[pull[best] > 0]
            weighed += zip(pull[best].tolist(), terms.tokens_at(best), terms.spelled_at(best), strict=True)
        spelled = {word: spelling.replace(JOINT, " ") for _, word, spelling in sorted(weighed, reverse=True)}
        return tuple(spelled.values())[:_DECIDING_WORDS]
