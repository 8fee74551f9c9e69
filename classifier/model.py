"""A model gives a page its verdict: by its text first, then with the help of the pages it links to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from classifier.arrays import Floats, softmax
from classifier.calibration import Calibration
from classifier.doubts import Doubts, wall_reason
from classifier.errors import PageRefusedError
from classifier.fallback import Fallback
from classifier.html.decoding import decode_html
from classifier.html.parsing import parse_html
from classifier.page import Page, Summary
from classifier.reading import Reading
from classifier.scorers import Scorer
from classifier.verdict import Alternative, Verdict
from classifier.weighting.terms import count_terms, spellings
from classifier.weighting.vectorizer import Vectorizer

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
    doubts: Doubts
    held_out: HeldOut

    def __repr__(self) -> str:
        return f"<Model {self.name!r} with {len(self.categories)} categories>"

    def classify(self, html: str | bytes, url: str = "") -> Verdict:
        """The verdict on an HTML document. It uses no network, so linked pages have no say."""
        try:
            page = parse_html(decode_html(html) if isinstance(html, bytes) else html, url)
        except PageRefusedError as refusal:
            return Verdict(url, reason=str(refusal), model=self.name)
        return self.classify_page(page)

    def classify_page(self, page: Page) -> Verdict:
        """The verdict by the text. For a thin page it also names the links that `refine` could use."""
        own = self.read(page)
        verdict = self._verdict(page, [own], own.logits)
        wanted = self.fallback.wanted_links(page, own, self.plain_centroids)
        return replace(verdict, wanted_links=wanted) if wanted and not wall_reason(page) else verdict

    def refine(self, page: Page, summaries: Sequence[Summary]) -> Verdict:
        """The final verdict on a thin page, from its text and whatever summaries could be had."""
        return self._verdict(page, *self.fallback.combine(page, summaries, self.read))

    def read(self, page: Page) -> Reading:
        terms = count_terms(page)
        vector = self.vectorizer.vectorize(terms)
        if not vector.known_words:
            return Reading(terms, vector, np.zeros(len(self.categories)))
        return Reading(terms, vector, self.calibration.logits(self.scorer.score(vector), vector.known_words))

    def _verdict(self, page: Page, readings: Sequence[Reading], logits: Floats) -> Verdict:
        reason = self.doubts.reason(page, readings, logits)
        if not any(reading.vector.known_words for reading in readings):
            return Verdict(page.url, page.title, reason=reason, model=self.name)
        scores = softmax(logits).tolist()
        order = sorted(range(len(scores)), key=logits.tolist().__getitem__, reverse=True)[: _ALTERNATIVES + 1]
        guesses = tuple(Alternative(self.categories[index], round(scores[index], 4)) for index in order)
        return Verdict(
            url=page.url,
            title=page.title,
            category=None if reason else guesses[0].category,
            score=None if reason else guesses[0].score,
            method="links" if len(readings) > 1 else "text",
            alternatives=guesses if reason else guesses[1:],
            terms=() if reason else self._deciding_words(readings, order[0]),
            reason=reason,
            model=self.name,
            scores=dict(zip(self.categories, scores, strict=True)),
        )

    def _deciding_words(self, readings: Sequence[Reading], category: int) -> tuple[str, ...]:
        weighed: list[tuple[float, str, str]] = []
        for terms, vector, _ in readings:
            evidence = self.scorer.word_evidence(vector, category)
            best = (-evidence).argsort()[:_DECIDING_WORDS]
            best = best[evidence[best] > 0]
            words = self.vectorizer.words_at(vector.columns[best])
            weighed += zip(evidence[best].tolist(), words, spellings(terms, words), strict=True)
        spelled = {word: spelling for _, word, spelling in sorted(weighed, reverse=True)}
        return tuple(spelled.values())[:_DECIDING_WORDS]
