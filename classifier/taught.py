"""A model with a layer of lessons on top: corrections, and categories of the user's own."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from classifier.abstention import wall_reason
from classifier.arrays import Floats, unit
from classifier.evidence import Evidence
from classifier.model import Model
from classifier.page import Page, Summary
from classifier.topic.links import deciding_words
from classifier.topic.profile import Profile, profile_of
from classifier.topic.similarity import Similarity, similarity_to_lessons
from classifier.urls import names_a_view, normalize_url
from classifier.verdict import Alternative, Verdict
from classifier.weighting.vectorizer import Features

LESSON_CHARACTERS = 100_000
"""Of a lesson's text, no more is ever read."""

# In log-odds. A known category is broad, so a correction reaches only pages that are nearly the same,
# and several reach a little less far than a new category would.
_ONE_PAGE_RESERVE, _PATTERN_RESERVE = 3.0, 1.0
_CORRECTIONS_IN_A_PATTERN = 3
_GUESSES = 4


@dataclass(frozen=True, repr=False, eq=False)
class TaughtModel(Model):
    base: Model
    similarities: Sequence[tuple[str, Similarity]]
    taught_pages: Mapping[str, str]
    """Categories by `page_keys`."""

    def classify_page(self, page: Page, features: Features | None = None) -> Verdict:
        features = features or self.features(page)
        return self._amend(page, features, self.base.classify_page(page, features), page)

    def refine(self, page: Page, summaries: Sequence[Summary], features: Features | None = None) -> Verdict:
        features = features or self.features(page)
        said = replace(page, text=" ".join([page.text, *(summary.text for summary in summaries)]))
        return self._amend(page, features, self.base.refine(page, summaries, features), said)

    def read(self, page: Page, features: Features | None = None) -> Evidence:
        return self.base.read(page, features)

    def _amend(self, page: Page, features: Features, verdict: Verdict, said: Page) -> Verdict:
        """A page keeps the verdict that it had, unless it is a lesson or is like some."""
        verdict, weighting = replace(verdict, model=self.name), self.vectorizer.weighting
        if taught := next(filter(None, map(self.taught_pages.get, page_keys(page))), None):
            profile = profile_of(page, features, weighting)
            return replace(_overruled(verdict, taught, 1.0, profile, page), wanted_links=(), lesson="same")
        if wall_reason(page):
            return verdict
        profile = profile_of(said, features if said is page else self.features(said), weighting)
        score, index = max(
            (similarity.relevance(profile), index) for index, (_, similarity) in enumerate(self.similarities)
        )
        category, similarity = self.similarities[index]
        if score < 0.5 or not profile.stems:
            return verdict
        return _overruled(verdict, category, score, similarity.profile, said)


def teach(base: Model, lessons: Sequence[tuple[Page, str]], name: str) -> Model:
    """`lessons` are pages and their categories, oldest first. A later one on the same page prevails."""
    if not lessons:
        return base
    taught_pages = {key: category for page, category in lessons for key in page_keys(page)}
    latest = {page_keys(page)[0]: (page, category) for page, category in lessons}
    pages: defaultdict[str, list[Page]] = defaultdict(list)
    for page, category in latest.values():
        pages[category].append(page)
    similarities, new = [], sorted(pages.keys() - set(base.categories))
    centroids = {}
    for category, examples in pages.items():
        features = list(map(base.features, examples))
        if category in new:
            centroids[category] = _centroid(base, features)
        profiles = [
            profile_of(*each, base.vectorizer.weighting) for each in zip(examples, features, strict=True)
        ]
        similarities += [(category, _reserved([profile], _ONE_PAGE_RESERVE)) for profile in profiles]
        if category in new or len(profiles) >= _CORRECTIONS_IN_A_PATTERN:
            similarities.append((category, _reserved(profiles, 0.0 if category in new else _PATTERN_RESERVE)))
    changes: dict[str, Any] = {
        "name": name,
        "categories": (*base.categories, *new),
        "plain_centroids": np.column_stack(
            [base.plain_centroids, *(centroids[category] for category in new)]
        ),
    }
    return TaughtModel(
        **vars(base) | changes, base=base, similarities=similarities, taught_pages=taught_pages
    )


def page_keys(page: Page) -> list[str]:
    """A page is the same if its address is, or its words are. An app's views all have one address."""
    address = None if names_a_view(page.url) else normalize_url(page.url)
    words = f"{page.title}\n{page.description}\n{page.text[:LESSON_CHARACTERS]}"
    # Many empty pages share a title, such as "Home".
    return [words] if not address else [address, words] if page.text else [address]


def _reserved(profiles: Sequence[Profile], reserve: float) -> Similarity:
    similarity = similarity_to_lessons(profiles)
    return similarity._replace(offset=similarity.offset - reserve)


def _overruled(verdict: Verdict, category: str, score: float, profile: Profile, page: Page) -> Verdict:
    scores = {name: (1 - score) * share for name, share in verdict.scores.items()}
    scores[category] = scores.get(category, 0.0) + score
    # The order of the model's own guesses holds even where their scores are now 0.
    others = sorted(verdict.scores.keys() - {category}, key=verdict.scores.__getitem__, reverse=True)
    return replace(
        verdict,
        category=category,
        score=round(scores[category], 4),
        alternatives=tuple(Alternative(name, round(scores[name], 4)) for name in others[: _GUESSES - 1]),
        terms=tuple(deciding_words(profile, f"{page.title} {page.description} {page.text}")),
        reason=None,
        scores=scores,
        lesson="similar",
    )


def _centroid(base: Model, pages: Sequence[Features]) -> Floats:
    total = np.zeros(base.vectorizer.word_count, np.float32)
    for vector in map(base.vectorizer.vector_of, pages):
        total[vector.columns[vector.words]] += unit(vector.values[vector.words])
    return unit(total)
