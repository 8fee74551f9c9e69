"""The gist of a text, in two forms: its stems, in any language, and its meaning, for English words."""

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

from classifier.arrays import Floats, Integers, unit
from classifier.page import Page
from classifier.related import load_related_words
from classifier.weighting.scheme import Weighting
from classifier.weighting.terms import Terms, count_terms
from classifier.weighting.tokens import is_word, tokenize

Stems = Mapping[str, float]

# The rest of a long page's words weigh little, and would take most of the time.
_PAGE_WORDS = 250
_LEAD_TOKENS = 80
_KNOWN_SHARE = 0.2
# Of a text's tokens, the share of stop words that shows its language.
_ENGLISH_SHARE = 0.25
_FOREIGN_SHARE = 0.05
_STEM_LENGTH = 6
_ACCENTS = re.compile("[\u0300-\u036f]")
_STEMMER, _STEMMER_LOCK = Stemmer.Stemmer("english", 0), Lock()


class Gist(NamedTuple):
    """Both parts have length 1, or are empty."""

    stems: Stems
    meaning: Floats

    def likeness(self, other: "Gist") -> tuple[float, float]:
        return dot(self.stems, other.stems), float(self.meaning @ other.meaning)


def gist_of(page: Page, weighting: Weighting) -> Gist:
    """AFCC times the word's rarity on the web at large. A word that is not known counts as the rarest."""
    terms, related = count_terms(page), load_related_words()
    rows = related.rows(terms.tokens)
    if empty_words := _foreign_stop_words(terms, weighting):
        weighting = replace(weighting, stop_words=weighting.stop_words | empty_words)
    found, weights = weighting.weigh(terms)
    # A page names its subject in its first lines. Tokens are numbered as they first appear.
    in_lead = found <= terms.sequence[:_LEAD_TOKENS].max(initial=-1)
    weights = weights * rarity(rows[found]) * (1 + in_lead)
    best = np.argsort(-weights, kind="stable")[:_PAGE_WORDS]
    words = [terms.tokens[index] for index in found[best].tolist()]
    gist = weighed_gist(words, weights[best])
    return gist._replace(meaning=0 * gist.meaning) if empty_words else gist


def weighed_gist(words: Sequence[str], weights: Floats) -> Gist:
    related = load_related_words()
    rows = related.rows(words)
    stems: dict[str, float] = {}
    for word, weight in zip(map(stem, words), weights.tolist(), strict=True):
        stems[word] = max(stems.get(word, 0.0), weight)
    known = rows >= 0
    meaning: Floats = np.zeros(related.vectors.shape[1])
    # The few English words of a foreign or technical text would give it a false meaning.
    if weights[known].sum() > _KNOWN_SHARE * weights.sum():
        meaning = unit(weights[known] @ related.vectors[rows[known]])
    return Gist(at_unit_length(stems), meaning)


def rarity(rows: Integers) -> Floats:
    """For rows of the related words, where -1 is a word that they lack."""
    return np.where(rows >= 0, load_related_words().idf[rows], rarest())


def _foreign_stop_words(terms: Terms, weighting: Weighting) -> frozenset[str]:
    """Nothing for English. Other languages have no rarities here, so their small words must go by list."""
    counts = dict(zip(terms.tokens, np.bincount(terms.sequence).tolist(), strict=False))

    def occurrences(words: frozenset[str]) -> int:
        return sum(map(counts.__getitem__, words.intersection(counts)))

    english = occurrences(weighting.stop_words)
    if english >= _ENGLISH_SHARE * len(terms.sequence):
        return frozenset()
    best = max(_stop_lists(), key=occurrences)
    return (
        best if occurrences(best) > max(2 * english, _FOREIGN_SHARE * len(terms.sequence), 2) else frozenset()
    )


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


def mean_gist(gists: Sequence[Gist], size: int) -> Gist:
    total: Counter[str] = Counter()
    for gist in gists:
        total.update(gist.stems)
    meaning = np.sum([gist.meaning for gist in gists], axis=0)
    return Gist(at_unit_length(dict(total.most_common(size))), unit(meaning))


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
    return stemmed if load_related_words().rows([word, stemmed]).max() >= 0 else stemmed[:_STEM_LENGTH]


@cache
def rarest() -> float:
    return float(load_related_words().idf.max())
