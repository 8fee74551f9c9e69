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
from classifier.topic.links import deciding_words, link_logits, link_words, with_teasers
from classifier.topic.profile import Profile, mean_profile, profile_of, weighed_profile
from classifier.topic.similarity import Similarity, similarity_to_examples, similarity_to_words
from classifier.verdict import Verdict
from classifier.weighting.vectorizer import Features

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
    similarities: tuple[Similarity, ...]
    """To the topic's words, to its examples, or both."""
    profile: Profile
    """What its links should be like."""
    threshold: float = 0.5

    def relevance(
        self,
        page: Page,
        verdict: Verdict,
        summaries: Sequence[Summary] = (),
        features: Features | None = None,
    ) -> float:
        """From 0 to 1. Words and examples describe one topic together; categories then narrow it.

        A thin page is as relevant as its own words are, or as the `summaries` of its linked pages together.
        """
        parts = [self._category_relevance(verdict)] if self.categories else []
        if self.similarities:
            said = [] if summaries and not page.text else [features or self.model.features(page)]
            if summaries:
                linked = [summary.text for summary in summaries]
                said.append(self.model.features(Page(title=page.title, text=" ".join([page.text, *linked]))))
            parts.append(max(map(self._similarity, said)))
        return round(min(parts), 4)

    def link_affinity(self, links: Sequence[Link]) -> Sequence[float]:
        """From 0 to 1 for each link, by its anchor, its URL and the words around it."""
        affinities: list[float] = logistic(link_logits(self.profile, links)).tolist()
        return affinities

    def listing_relevance(self, links: Sequence[Link], text: str = "") -> float:
        """A listing is as relevant as its best entries: the best few together, or one with enough words.

        Its `text` gives each entry's teaser.
        """
        entries = with_teasers(links, text)
        order = np.argsort(-link_logits(self.profile, entries), kind="stable")[:_BEST_ENTRIES].tolist()
        best = [entries[index] for index in order]
        said = [f"{link_words(link.url, link.anchor)} {link.context}" for link in best]
        is_telling = [len(f"{link.anchor} {link.context}".split()) >= _HEADLINE_WORDS for link in best]
        pages = [Page(text=words) for words in (" ".join(said), *compress(said, is_telling))]
        features, parts = list(map(self.model.features, pages)), []
        if self.categories:
            verdicts = map(self.model.classify_page, pages, features)
            parts.append(max(map(self._category_relevance, verdicts)))
        if self.similarities:
            parts.append(max(self._similarity(item, _FEW_WORDS_ALLOWANCE) for item in features))
        return round(min(parts), 4)

    def deciding_words(self, text: str) -> list[str]:
        """The words of `text` that speak most for the topic, as it spells them."""
        return deciding_words(self.profile, text)

    def to_dict(self) -> dict[str, Any]:
        similarities = [
            {"stems": dict(profile.stems), "meaning": profile.meaning.tolist(), "weights": weights}
            for profile, *weights in self.similarities
        ]
        return {
            "description": self.description,
            "categories": list(self.categories),
            "likenesses": similarities,
        }

    def _similarity(self, features: Features, allowance: float = 0.0) -> float:
        profile = profile_of(features, self.model.vectorizer.weighting)
        return float(np.mean([similarity.relevance(profile, allowance) for similarity in self.similarities]))

    def _category_relevance(self, verdict: Verdict) -> float:
        """The wanted categories against their strongest rival, so that 0.5 is where the verdict turns."""
        wanted = max(verdict.scores.get(name, 0.0) for name in self.categories)
        rivals = [score for name, score in verdict.scores.items() if name not in self.categories]
        share = wanted / (wanted + max(rivals, default=0.0)) if wanted else 0.0
        return share if verdict.category else share * 0.49


def build_topic(
    model: Model, *, categories: Iterable[str] = (), about: str = "", examples: Sequence[Page] = ()
) -> Topic:
    names, weighting = match_categories(model, categories), model.vectorizer.weighting
    parts, similarities = [" or ".join(names)] if names else [], []
    if about:
        words = profile_of(model.features(Page(text=about)), weighting)
        if not words.stems:
            raise InputError(f"There is no word to look for in {about!r}.")
        parts.append(f"about {about}")
        similarities.append(similarity_to_words(words))
    if profiles := [
        profile for page in examples if (profile := profile_of(model.features(page), weighting)).stems
    ]:
        parts.append(f"like {len(profiles)} page{'s' * (len(profiles) > 1)}")
        similarities.append(similarity_to_examples(profiles))
    if not parts:
        raise InputError(
            "The example pages have no words to form a topic from. Name one with --topic or --about."
        )
    return _topic(model, ", ".join(parts), names, similarities)


def restore_topic(data: Mapping[str, Any], model: Model) -> Topic:
    similarities = [
        Similarity(Profile(item["stems"], np.array(item["meaning"])), *item["weights"])
        for item in data["likenesses"]
    ]
    return _topic(model, data["description"], match_categories(model, data["categories"]), similarities)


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


def _topic(
    model: Model, description: str, names: tuple[str, ...], similarities: Sequence[Similarity]
) -> Topic:
    profiles = [similarity.profile for similarity in similarities] or [
        _category_profile(model, name) for name in names
    ]
    return Topic(model, description, names, tuple(similarities), mean_profile(profiles, 2 * _CATEGORY_WORDS))


def _category_profile(model: Model, category: str) -> Profile:
    centroids = model.plain_centroids
    lead = centroids[:, model.categories.index(category)] - centroids.mean(axis=1)
    best = np.argsort(-lead)[:_CATEGORY_WORDS]
    best = best[lead[best] > 0]
    return weighed_profile(model.vectorizer.words_at(best), lead[best])
