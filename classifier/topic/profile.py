"""The profile of a text, in two forms: its stems, and its meaning, which comes from English words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import sqrt
from typing import NamedTuple

import numpy as np

from classifier.arrays import Floats, Integers, unit
from classifier.languages.detection import ENGLISH
from classifier.languages.glossary import Glossary, glossary_of
from classifier.languages.reading import features_in, plain_features
from classifier.page import Page
from classifier.related import load_related_words
from classifier.topic.senses import rarity, senses_of, stem
from classifier.weighting.hashing import KeyTable, hashes_of
from classifier.weighting.scheme import Weighting
from classifier.weighting.tokens import is_word, tokenize
from classifier.weighting.vectorizer import Features

Stems = Mapping[str, float]

# The rest of a long page's words weigh little, and would take most of the time.
_PAGE_WORDS = 250
_LEAD_TOKENS = 80
_KNOWN_SHARE = 0.2
# With fewer tokens, English can pass for another language.
_SHOWS_LANGUAGE = 8
# Across languages only glosses can match. In translated texts, each side that has them halves the cosine.
_ACROSS = 2.0


class Profile(NamedTuple):
    """Both parts have length 1, or are empty."""

    stems: Stems
    meaning: Floats
    languages: Sequence[str] = ()
    """Those of its texts that were English, or were read through a glossary."""

    @property
    def glossary(self) -> Glossary | None:
        """Of a single page."""
        return glossary_of(self.languages[0]) if self.languages else None

    def cosines(self, other: "Profile") -> tuple[float, float]:
        stems = dot(self.stems, other.stems)
        if self.languages and other.languages and set(self.languages).isdisjoint(other.languages):
            glossed = (ENGLISH not in self.languages) + (ENGLISH not in other.languages)
            stems = min(stems * _ACROSS**glossed, 1)
        return stems, float(self.meaning @ other.meaning)


def profile_of(page: Page, features: Features, weighting: Weighting, is_glossed: bool = True) -> Profile:
    """AFCC times the word's rarity on the web at large. A word that is not known counts as the rarest.

    A topic may use a glossary where its model does not, and the reverse. Then the page is counted again.
    """
    language = features.language
    if is_glossed and (glossary := glossary_of(language)):
        return _glossed(features if features.glosses else features_in(language, page, weighting), glossary)
    if stop_words := stop_words_of(language):
        features = plain_features(
            page, replace(weighting, stop_words=weighting.stop_words | stop_words), language
        )
    elif features.glosses:
        features = plain_features(page, weighting, language)
    terms, found = features.terms, features.found
    rows = _related_table().places_of(terms.hashes[found])
    weights = _with_lead(features) * rarity(rows)
    best = _heaviest(weights)
    profile = _profile(terms.tokens_at(found[best]), rows[best], weights[best])
    if language == ENGLISH:
        return profile._replace(languages=(ENGLISH,))
    is_foreign = language is not None and len(terms.sequence) >= _SHOWS_LANGUAGE
    return profile._replace(meaning=0 * profile.meaning) if is_foreign else profile


def _glossed(features: Features, glossary: Glossary) -> Profile:
    tokens = features.terms.tokens
    senses = [
        (word, row, weight * share)
        for number, weight in zip(features.found.tolist(), _with_lead(features).tolist(), strict=True)
        for word, row, share in senses_of(tokens[number], glossary)
    ]
    weights = np.array([sense[2] for sense in senses])
    best = _heaviest(weights, 2 * _PAGE_WORDS).tolist()
    words, rows = (
        [senses[place][0] for place in best],
        np.array([senses[place][1] for place in best], np.int64),
    )
    return _profile(words, rows, weights[best])._replace(languages=(glossary.language,))


def _with_lead(features: Features) -> Floats:
    """A page names its subject in its first lines. Tokens are numbered as they first appear."""
    in_lead = features.found <= features.terms.sequence[:_LEAD_TOKENS].max(initial=-1)
    weights: Floats = features.weights * (1 + in_lead)
    return weights


def weighed_profile(words: Sequence[str], weights: Floats) -> Profile:
    """The heaviest word comes first."""
    return _profile(words, load_related_words().rows(words), weights)


def _heaviest(weights: Floats, count: int = _PAGE_WORDS) -> Integers:
    least = np.partition(weights, -count)[-count] if len(weights) > count else 0.0
    heavy = (weights >= least).nonzero()[0]
    return heavy[(-weights[heavy]).argsort(kind="stable")[:count]]


def _profile(words: Sequence[str], rows: Integers, weights: Floats) -> Profile:
    vectors = load_related_words().vectors
    # Backwards, so that each stem is left with its heaviest word.
    places = dict(zip(map(stem, reversed(words)), range(len(words) - 1, -1, -1), strict=True))
    kept = weights.take(list(places.values()))
    stems = dict(zip(places, unit(kept).tolist(), strict=True)) if kept.any() else {}
    known = (rows >= 0).nonzero()[0]
    meaning: Floats = np.zeros(vectors.shape[1])
    # The few English words of a foreign or technical text would give it a false meaning.
    if (known_weights := weights[known]).sum() > _KNOWN_SHARE * weights.sum():
        meaning = unit(known_weights.astype(np.float32) @ vectors.take(rows[known], axis=0)).astype(
            np.float64
        )
    return Profile(stems, meaning)


@cache
def _related_table() -> KeyTable:
    return KeyTable(hashes_of(load_related_words().words))


@cache
def stop_words_of(language: str | None) -> frozenset[str]:
    """For a text that is read with no glossary. Its words have no rarities, so the small ones go by list."""
    if language in (None, ENGLISH):
        return frozenset()
    import stopwordsiso

    words = set(tokenize(" ".join(stopwordsiso.stopwords(language))))
    if language == "ja":  # It writes its grammar in hiragana, and its content words mostly in other scripts.
        hiragana = [chr(code) for code in range(0x3041, 0x3097)]
        words.update(first + second for first in hiragana for second in hiragana)
    return frozenset(filter(is_word, words))


def mean_profile(profiles: Sequence[Profile], size: int) -> Profile:
    total: Counter[str] = Counter()
    for profile in profiles:
        total.update(profile.stems)
    meaning = np.sum([profile.meaning for profile in profiles], axis=0)
    languages = sorted({language for profile in profiles for language in profile.languages})
    return Profile(at_unit_length(dict(total.most_common(size))), unit(meaning), languages)


def at_unit_length(stems: Stems) -> Stems:
    length = sqrt(dot(stems, stems))
    return {word: weight / length for word, weight in stems.items()} if length else {}


def dot(first: Stems, second: Stems) -> float:
    return sum([first[word] * second[word] for word in first.keys() & second.keys()])
