"""A topic is what a crawl wants. It gives each page a relevance, and is stored with the crawl."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log, sqrt
from typing import Any

import numpy as np
import Stemmer

from classifier.errors import InputError
from classifier.model import Model
from classifier.page import Link, Page
from classifier.verdict import Verdict
from classifier.weighting.terms import count_terms, url_words
from classifier.weighting.tokens import fold, is_word, separate, tokenize

Profile = Mapping[str, float]
"""Stems and their weights, at length 1."""

_PROFILE_SIZE = 1000
_WORDS_COSINE = 0.08
_EXAMPLES_COSINE = 0.1


@dataclass(frozen=True)
class Topic:
    """A page is on topic if it is in one of the categories, or close enough to the profile."""

    model: Model
    description: str
    categories: tuple[str, ...]
    profile: Profile
    cosine_needed: float
    link_words: Profile
    threshold: float = 0.5

    def relevance(self, page: Page, verdict: Verdict) -> float:
        """From 0 to 1. With both categories and a profile, a page must meet both."""
        parts = []
        if self.categories:
            parts.append(self._category_relevance(verdict))
        if self.profile:
            # A thin page's own words are few, and its linked pages' deciding words stand in.
            words = _profile(
                self.model, page if verdict.method == "text" else Page(text=" ".join(verdict.terms))
            )
            cosine = _dot(words, self.profile)
            parts.append(cosine**2 / (cosine**2 + self.cosine_needed**2))
        return round(min(parts), 4)

    def link_affinity(self, links: Sequence[Link]) -> Sequence[float]:
        """From 0 to 1 for each link, by its anchor, its URL and the words around it."""
        strongest = max(self.link_words.values(), default=1.0)

        def match(text: str) -> float:
            weights = [self.link_words.get(_stem(token), 0.0) for token in set(tokenize(text))]
            return min(sum(weights) / sqrt(len(weights)) / strongest, 1.0) if weights else 0.0

        return [
            0.75 * match(f"{link.anchor} {url_words(link.url).partition('/')[2]}")
            + 0.25 * match(link.context)
            for link in links
        ]

    def listing_relevance(self, links: Sequence[Link]) -> float:
        """A listing is as relevant as its best entries."""
        return min(1.0, 2 * max(self.link_affinity(links), default=0.0))

    def deciding_words(self, text: str) -> list[str]:
        """The words of `text` that speak most for the topic, as it spells them."""
        weights = {word: self.link_words.get(_stem(fold(word)), 0.0) for word in separate(text).split()}
        return sorted(filter(weights.__getitem__, weights), key=weights.__getitem__, reverse=True)[:6]

    def to_dict(self) -> dict[str, Any]:
        return {
            "description": self.description,
            "categories": list(self.categories),
            "profile": dict(self.profile),
            "cosine_needed": self.cosine_needed,
        }

    def _category_relevance(self, verdict: Verdict) -> float:
        """The wanted categories against their strongest rival, so that 0.5 is where the verdict turns."""
        wanted = max(verdict.scores.get(name, 0.0) for name in self.categories)
        rival = max(
            (score for name, score in verdict.scores.items() if name not in self.categories), default=0.0
        )
        share = wanted / (wanted + rival) if wanted else 0.0
        return share if verdict.category else share * 0.49


def build_topic(
    model: Model, *, categories: Iterable[str] = (), about: str = "", examples: Sequence[Page] = ()
) -> Topic:
    names = match_categories(model, categories)
    words = _profile(model, Page(text=about))
    if about and not words:
        raise InputError(f"There is no word to look for in {about!r}.")
    like = _mean(filter(None, (_profile(model, page) for page in examples)))
    if not (names or words or like):
        raise InputError(
            "The example pages have no words to form a topic from. Name one with --topic or --about."
        )
    parts = [
        " or ".join(names),
        f"about {about}" if about else "",
        f"like {len(examples)} page{'s' * (len(examples) > 1)}" if like else "",
    ]
    data = {
        "description": ", ".join(filter(None, parts)),
        "categories": names,
        "profile": _mean([words, like]),
        "cosine_needed": _EXAMPLES_COSINE if like else _WORDS_COSINE,
    }
    return restore_topic(data, model)


def restore_topic(data: Mapping[str, Any], model: Model) -> Topic:
    names = match_categories(model, data["categories"])
    link_words = data["profile"] or _mean(_category_words(model, name) for name in names)
    return Topic(model, data["description"], names, data["profile"], data["cosine_needed"], link_words)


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


def _profile(model: Model, page: Page) -> Profile:
    """AFCC times IDF. A word that the model lacks counts as the rarest."""
    vectorizer, terms = model.vectorizer, count_terms(page)
    found, weights = vectorizer.weighting.weigh(terms)
    words = [terms.tokens[index] for index in found.tolist()]
    columns = vectorizer.word_columns(words)
    weights = weights * np.where(columns >= 0, vectorizer.idf[columns], log(vectorizer.page_count))
    return _by_stem(zip(words, weights.tolist(), strict=True))


def _category_words(model: Model, category: str) -> Profile:
    centroids = model.plain_centroids
    lead = centroids[:, model.categories.index(category)] - centroids.mean(axis=1)
    best = np.argsort(-lead)[: 3 * _PROFILE_SIZE]
    best = best[lead[best] > 0]
    return _by_stem(zip(model.vectorizer.words_at(best), lead[best].tolist(), strict=True))


def _by_stem(weighed: Iterable[tuple[str, float]]) -> Profile:
    profile: dict[str, float] = {}
    for word, weight in weighed:
        stem = _stem(word)
        profile[stem] = max(profile.get(stem, 0.0), weight)
    return _unit(profile)


def _mean(profiles: Iterable[Profile]) -> Profile:
    total: Counter[str] = Counter()
    for profile in profiles:
        total.update(profile)
    return _unit(dict(total.most_common(_PROFILE_SIZE)))


def _unit(profile: Profile) -> Profile:
    length = sqrt(_dot(profile, profile))
    return {stem: weight / length for stem, weight in profile.items()} if length else {}


def _dot(first: Profile, second: Profile) -> float:
    return sum(first[stem] * second[stem] for stem in first.keys() & second.keys())


_STEMMER = Stemmer.Stemmer("english", 0)


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    return str(_STEMMER.stemWord(word)) if is_word(word) else word
