"""A model with a layer of lessons on top: corrections, and categories of the user's own."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from classifier.arrays import Floats, unit
from classifier.doubts import wall_reason
from classifier.model import Model
from classifier.page import Page, Summary
from classifier.reading import Reading
from classifier.topic.gist import Gist, gist_of
from classifier.topic.likeness import Likeness, likeness_to_lessons
from classifier.topic.links import deciding_words
from classifier.urls import normalize_url
from classifier.verdict import Alternative, Verdict

# In log-odds. A known category is broad, so a correction reaches only pages that are nearly the same,
# and several reach a little less far than a new category would.
_ONE_PAGE_RESERVE, _PATTERN_RESERVE = 3.0, 1.0
_CORRECTIONS_IN_A_PATTERN = 3
_GUESSES = 4


@dataclass(frozen=True, repr=False, eq=False)
class TaughtModel(Model):
    base: Model
    likenesses: Sequence[tuple[str, Likeness]]
    taught_pages: Mapping[str, str]
    """Categories by `page_keys`."""

    def classify_page(self, page: Page) -> Verdict:
        return self._amend(page, self.base.classify_page(page), page)

    def refine(self, page: Page, summaries: Sequence[Summary]) -> Verdict:
        said = replace(page, text=" ".join([page.text, *(summary.text for summary in summaries)]))
        return self._amend(page, self.base.refine(page, summaries), said)

    def read(self, page: Page) -> Reading:
        return self.base.read(page)

    def _amend(self, page: Page, verdict: Verdict, said: Page) -> Verdict:
        """A page keeps the verdict that it had, unless it is a lesson or is like some."""
        verdict = replace(verdict, model=self.name)
        if taught := next(filter(None, map(self.taught_pages.get, page_keys(page))), None):
            gist = gist_of(page, self.vectorizer)
            return replace(_overruled(verdict, taught, 1.0, gist, page), wanted_links=())
        if wall_reason(page):
            return verdict
        gist = gist_of(said, self.vectorizer)
        score, index = max(
            (likeness.relevance(gist), index) for index, (_, likeness) in enumerate(self.likenesses)
        )
        category, likeness = self.likenesses[index]
        if score < 0.5 or not gist.stems:
            return verdict
        return _overruled(verdict, category, score, likeness.gist, said)


def teach(base: Model, lessons: Sequence[tuple[Page, str]], name: str) -> Model:
    """`lessons` are pages and their categories, oldest first. A later one on the same page prevails."""
    if not lessons:
        return base
    taught_pages = {key: category for page, category in lessons for key in page_keys(page)}
    latest = {page_keys(page)[0]: (page, category) for page, category in lessons}
    pages: defaultdict[str, list[Page]] = defaultdict(list)
    for page, category in latest.values():
        pages[category].append(page)
    likenesses, new = [], sorted(pages.keys() - set(base.categories))
    for category, examples in pages.items():
        gists = [gist_of(page, base.vectorizer) for page in examples]
        likenesses += [(category, _reserved([gist], _ONE_PAGE_RESERVE)) for gist in gists]
        if category in new or len(gists) >= _CORRECTIONS_IN_A_PATTERN:
            likenesses.append((category, _reserved(gists, 0.0 if category in new else _PATTERN_RESERVE)))
    changes: dict[str, Any] = {
        "name": name,
        "categories": (*base.categories, *new),
        "plain_centroids": np.column_stack(
            [base.plain_centroids, *(_centroid(base, pages[category]) for category in new)]
        ),
    }
    return TaughtModel(**vars(base) | changes, base=base, likenesses=likenesses, taught_pages=taught_pages)


def page_keys(page: Page) -> list[str]:
    """A page is the same if its address is, or its words are."""
    address, words = normalize_url(page.url), f"{page.title}\n{page.description}\n{page.text}"
    # Many empty pages share a title, such as "Home".
    return [words] if not address else [address, words] if page.text else [address]


def _reserved(gists: Sequence[Gist], reserve: float) -> Likeness:
    likeness = likeness_to_lessons(gists)
    return likeness._replace(offset=likeness.offset - reserve)


def _overruled(verdict: Verdict, category: str, score: float, gist: Gist, page: Page) -> Verdict:
    scores = {name: (1 - score) * share for name, share in verdict.scores.items()}
    scores[category] = scores.get(category, 0.0) + score
    # The order of the model's own guesses holds even where their scores are now 0.
    others = sorted(verdict.scores.keys() - {category}, key=verdict.scores.__getitem__, reverse=True)
    return replace(
        verdict,
        category=category,
        score=round(scores[category], 4),
        alternatives=tuple(Alternative(name, round(scores[name], 4)) for name in others[: _GUESSES - 1]),
        terms=tuple(deciding_words(gist, f"{page.title} {page.description} {page.text}")),
        reason=None,
        scores=scores,
    )


def _centroid(base: Model, pages: Sequence[Page]) -> Floats:
    total = np.zeros(base.vectorizer.word_count, np.float32)
    for page in pages:
        vector = base.read(page).vector
        total[vector.columns[: vector.known_words]] += unit(vector.values[: vector.known_words])
    return unit(total)
