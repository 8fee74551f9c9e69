"""A topic is what a crawl wants. It gives each page a relevance, and is stored with the crawl."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from classifier.arrays import logistic
from classifier.errors import InputError
from classifier.model import Model
from classifier.page import Link, Page, Summary
from classifier.topic.gist import Gist, gist_of, mean_gist, weighed_gist
from classifier.topic.likeness import Likeness, likeness_to_examples, likeness_to_words
from classifier.topic.links import deciding_words, link_logits, link_words, with_teasers
from classifier.verdict import Verdict

__all__ = ["Topic", "build_topic", "match_categories", "restore_topic"]

_CATEGORY_WORDS = 1000
_BEST_ENTRIES = 3
_HEADLINE_WORDS = 3
# In log-odds. A headline cannot be as like a topic as the page that it leads to.
_FEW_WORDS_ALLOWANCE = 1.0


@dataclass(frozen=True)
class Topic:
    """It never changes during a crawl, so a page's relevance does not depend on what came before it."""

    model: Model
    description: str
    categories: tuple[str, ...]
    likenesses: tuple[Likeness, ...]
    """To the topic's words, to its examples, or both."""
    gist: Gist
    """What its links should be like."""
    threshold: float = 0.5

    def relevance(self, page: Page, verdict: Verdict, summaries: Sequence[Summary] = ()) -> float:
        """From 0 to 1. Words and examples describe one topic together; categories then narrow it.

        A thin page is as relevant as its own words are, or as the `summaries` of its linked pages together.
        """
        parts = [self._category_relevance(verdict)] if self.categories else []
        if self.likenesses:
            said = [] if summaries and not page.text else [page]
            if summaries:
                linked = [summary.text for summary in summaries]
                said.append(Page(title=page.title, text=" ".join([page.text, *linked])))
            parts.append(max(map(self._likeness, said)))
        return round(min(parts), 4)

    def link_affinity(self, links: Sequence[Link]) -> Sequence[float]:
        """From 0 to 1 for each link, by its anchor, its URL and the words around it."""
        affinities: list[float] = logistic(link_logits(self.gist, links)).tolist()
        return affinities

    def listing_relevance(self, links: Sequence[Link], text: str = "") -> float:
        """A listing is as relevant as its best entries: the best few together, or one with enough words.

        Its `text` gives each entry's teaser.
        """
        entries = with_teasers(links, text)
        order = np.argsort(-link_logits(self.gist, entries), kind="stable")[:_BEST_ENTRIES].tolist()
        best = [entries[index] for index in order]
        said = [f"{link_words(link.url, link.anchor)} {link.context}" for link in best]
        is_telling = [len(f"{link.anchor} {link.context}".split()) >= _HEADLINE_WORDS for link in best]
        pages = [Page(text=words) for words in (" ".join(said), *compress(said, is_telling))]
        parts = []
        if self.categories:
            parts.append(max(self._category_relevance(self.model.classify_page(page)) for page in pages))
        if self.likenesses:
            parts.append(max(self._likeness(page, _FEW_WORDS_ALLOWANCE) for page in pages))
        return round(min(parts), 4)

    def deciding_words(self, text: str) -> list[str]:
        """The words of `text` that speak most for the topic, as it spells them."""
        return deciding_words(self.gist, text)

    def to_dict(self) -> dict[str, Any]:
        likenesses = [
            {"stems": dict(gist.stems), "meaning": gist.meaning.tolist(), "weights": weights}
            for gist, *weights in self.likenesses
        ]
        return {
            "description": self.description,
            "categories": list(self.categories),
            "likenesses": likenesses,
        }

    def _likeness(self, page: Page, allowance: float = 0.0) -> float:
        gist = gist_of(page, self.model.vectorizer)
        return float(np.mean([likeness.relevance(gist, allowance) for likeness in self.likenesses]))

    def _category_relevance(self, verdict: Verdict) -> float:
        """The wanted categories against their strongest rival, so that 0.5 is where the verdict turns."""
        wanted = max(verdict.scores.get(name, 0.0) for name in self.categories)
        rivals = [score for name, score in verdict.scores.items() if name not in self.categories]
        share = wanted / (wanted + max(rivals, default=0.0)) if wanted else 0.0
        return share if verdict.category else share * 0.49


def build_topic(
    model: Model, *, categories: Iterable[str] = (), about: str = "", examples: Sequence[Page] = ()
) -> Topic:
    names, vectorizer = match_categories(model, categories), model.vectorizer
    parts, likenesses = [" or ".join(names)] if names else [], []
    if about:
        words = gist_of(Page(text=about), vectorizer)
        if not words.stems:
            raise InputError(f"There is no word to look for in {about!r}.")
        parts.append(f"about {about}")
        likenesses.append(likeness_to_words(words))
    if gists := [gist for page in examples if (gist := gist_of(page, vectorizer)).stems]:
        parts.append(f"like {len(gists)} page{'s' * (len(gists) > 1)}")
        likenesses.append(likeness_to_examples(gists))
    if not parts:
        raise InputError(
            "The example pages have no words to form a topic from. Name one with --topic or --about."
        )
    return _topic(model, ", ".join(parts), names, likenesses)


def restore_topic(data: Mapping[str, Any], model: Model) -> Topic:
    likenesses = [
        Likeness(Gist(item["stems"], np.array(item["meaning"])), *item["weights"])
        for item in data["likenesses"]
    ]
    return _topic(model, data["description"], match_categories(model, data["categories"]), likenesses)


def match_categories(model: Model, names: Iterable[str]) -> tuple[str, ...]:
    """The model's spelling of each name, which may be in any letter case."""
    known = {category.casefold(): category for category in model.categories}
    matched = []
    for name in names:
        category = known.get(" ".join(name.split()).casefold())
        if category is None:
            raise InputError(f"Unknown category {name!r}. The model knows: {', '.join(model.categories)}.")
        matched.append(category)
    return tuple(dict.fromkeys(matched))


def _topic(model: Model, description: str, names: tuple[str, ...], likenesses: Sequence[Likeness]) -> Topic:
    gists = [likeness.gist for likeness in likenesses] or [_category_gist(model, name) for name in names]
    return Topic(model, description, names, tuple(likenesses), mean_gist(gists, 2 * _CATEGORY_WORDS))


def _category_gist(model: Model, category: str) -> Gist:
    centroids = model.plain_centroids
    lead = centroids[:, model.categories.index(category)] - centroids.mean(axis=1)
    best = np.argsort(-lead)[:_CATEGORY_WORDS]
    best = best[lead[best] > 0]
    return weighed_gist(model.vectorizer.words_at(best), lead[best])
