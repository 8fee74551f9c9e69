"""The profile of a text, in two forms: its stems, in any language, and its meaning, for English words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from math import sqrt
from threading import Lock
from typing import NamedTuple

import numpy as np
import Stemmer

from classifier.arrays import Flags, Floats, Integers, unit
from classifier.related import load_related_words
from classifier.weighting.hashing import KeyTable, hashes_of
from classifier.weighting.scheme import Weighting
from classifier.weighting.terms import Terms
from classifier.weighting.tokens import is_word, tokenize
from classifier.weighting.vectorizer import Features

Stems = Mapping[str, float]

# The rest of a long page's words weigh little, and would take most of the time.
_PAGE_WORDS = 250
_LEAD_TOKENS = 80
_KNOWN_SHARE = 0.2
# Of a text's tokens, the share of stop words that shows its language.
_ENGLISH_SHARE = 0.25
_FOREIGN_SHARE = 0.05
_STEM_LENGTH = 6
_SMALL_WORD = 3
_ACCENTS = re.compile("[\u0300-\u036f]")
_STEMMER, _STEMMER_LOCK = Stemmer.Stemmer("english", 0), Lock()


class Profile(NamedTuple):
    """Both parts have length 1, or are empty."""

    stems: Stems
    meaning: Floats

    def cosines(self, other: "Profile") -> tuple[float, float]:
        return dot(self.stems, other.stems), float(self.meaning @ other.meaning)


def profile_of(features: Features, weighting: Weighting) -> Profile:
    """AFCC times the word's rarity on the web at large. A word that is not known counts as the rarest."""
    terms, found, weights = features.terms, features.found, features.weights
    if empty_words := _foreign_stop_words(terms, weighting):
        stop_words = weighting.stop_words | empty_words
        found, weights = replace(weighting, stop_words=stop_words).weigh(terms)
    rows = _related_table().places_of(terms.hashes[found])
    # A page names its subject in its first lines. Tokens are numbered as they first appear.
    in_lead = found <= terms.sequence[:_LEAD_TOKENS].max(initial=-1)
    weights = weights * rarity(rows) * (1 + in_lead)
    best = _heaviest(weights)
    profile = _profile(terms.tokens_at(found[best]), rows[best], weights[best])
    return profile._replace(meaning=0 * profile.meaning) if empty_words else profile


def is_small_word(word: str) -> bool:
    """Whether it is a short stop word of any language. A few words do not show theirs, as a page does."""
    return len(word) <= _SMALL_WORD and any(word in words for words in _stop_lists())


def weighed_profile(words: Sequence[str], weights: Floats) -> Profile:
    """The heaviest word comes first."""
    return _profile(words, load_related_words().rows(words), weights)


def _heaviest(weights: Floats) -> Integers:
    least = np.partition(weights, -_PAGE_WORDS)[-_PAGE_WORDS] if len(weights) > _PAGE_WORDS else 0.0
    heavy = (weights >= least).nonzero()[0]
    return heavy[(-weights[heavy]).argsort(kind="stable")[:_PAGE_WORDS]]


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


def rarity(rows: Integers) -> Floats:
    """For rows of the related words, where -1 is a word that they lack."""
    return _rarities()[rows]


def _foreign_stop_words(terms: Terms, weighting: Weighting) -> frozenset[str]:
    """Nothing for English. Other languages have no rarities here, so their small words must go by list."""
    counts = np.bincount(terms.sequence)
    hashes = terms.hashes[: len(counts)]
    english = int(counts @ weighting.are_stop_words(hashes))
    if english >= _ENGLISH_SHARE * len(terms.sequence):
        return frozenset()
    table, languages = _stop_word_languages()
    occurrences = counts.astype(np.float32) @ languages[table.places_of(hashes)]
    best = int(occurrences.argmax())
    is_foreign = occurrences[best] > max(2 * english, _FOREIGN_SHARE * len(terms.sequence), 2)
    return _stop_lists()[best] if is_foreign else frozenset()


@cache
def _related_table() -> KeyTable:
    return KeyTable(hashes_of(load_related_words().words))


@cache
def _rarities() -> Floats:
    return np.append(load_related_words().idf, np.float32(rarest()))


@cache
def _stop_word_languages() -> tuple[KeyTable, Flags]:
    """Every stop word, and a row for each that marks its lists. The last row is for all other words."""
    hashes = [hashes_of(words) for words in _stop_lists()]
    distinct = np.unique(np.concatenate(hashes))
    languages = np.zeros((len(distinct) + 1, len(hashes)), bool)
    for column, listed in enumerate(hashes):
        languages[distinct.searchsorted(listed), column] = True
    return KeyTable(distinct), languages


@cache
def _stop_lists() -> list[frozenset[str]]:
    import stopwordsiso

    lists = {
        code: set(tokenize(" ".join(stopwordsiso.stopwords(code)))) for code in sorted(stopwordsiso.langs())
    }
    # Japanese writes its grammar in hiragana, and its content words mostly in other scripts.
    hiragana = [chr(code) for code in range(0x3041, 0x3097)]
    lists["ja"].update(first + second for first in hiragana for second in hiragana)
    return [frozenset(filter(is_word, words)) for code, words in lists.items() if code != "en"]


def mean_profile(profiles: Sequence[Profile], size: int) -> Profile:
    total: Counter[str] = Counter()
    for profile in profiles:
        total.update(profile.stems)
    meaning = np.sum([profile.meaning for profile in profiles], axis=0)
    return Profile(at_unit_length(dict(total.most_common(size))), unit(meaning))


def at_unit_length(stems: Stems) -> Stems:
    length = sqrt(dot(stems, stems))
    return {word: weight / length for word, weight in stems.items()} if length else {}


def dot(first: Stems, second: Stems) -> float:
    return sum([first[word] * second[word] for word in first.keys() & second.keys()])


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """A word that English lacks is cut short, which serves most languages that inflect by endings."""
    with _STEMMER_LOCK:
        stemmed = str(_STEMMER.stemWord(word))
    if not word.isascii():
        # Accents change with the ending, as from Vogel to Vögel.
        word = stemmed = (
            _ACCENTS.sub("", unicodedata.normalize("NFD", stemmed)) if word[0] < "\u0590" else word
        )
    english = load_related_words()
    return stemmed if word in english or stemmed in english else stemmed[:_STEM_LENGTH]


@cache
def rarest() -> float:
    return float(load_related_words().idf.max())
