"""What a word stands for in a topic: itself and, if it is not English, its glosses.

So two pages in one language are alike by their own words, and pages in two languages by their glosses.
"""

import re
import unicodedata
from functools import cache, lru_cache
from math import sqrt
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import Stemmer

from classifier.arrays import Floats, Integers
from classifier.languages.glossary import Glossary
from classifier.languages.names import NAMES
from classifier.related import load_related_words
from classifier.weighting.tokens import fold, is_word, tokenize

# Of a word's length of 1, its glosses take so much, if they are certain.
_TO_GLOSSES = 0.8
_STEM_LENGTH, _COMPOUND_STEM_LENGTH = 6, 9
_CUT = "-"
_SURE = 0.45
_ACCENTS = re.compile("[\u0300-\u036f]")
_STEMMER, _STEMMER_LOCK = Stemmer.Stemmer("english", 0), Lock()


class Sense(NamedTuple):
    word: str
    row: int
    """In the related words, or -1."""
    weight: float
    """Its share of the word, times its rarity."""


@lru_cache(maxsize=1 << 15)
def senses_of(token: str, glossary: Glossary) -> tuple[Sense, ...]:
    """The word itself comes first, and is as rare as its best gloss. A stop word has none."""
    if glossary.is_stop_word(token) or not (own := own_forms(token, glossary)):
        return ()
    glosses = [gloss for part in glossary.glosses_of(token) for gloss in part]
    rows = load_related_words().rows([word for word, _ in glosses] or [token])
    rarities = rarity(rows).tolist()
    if not glosses:
        return tuple(Sense(word, int(rows[0]), rarities[0] / sqrt(len(own))) for word in own)
    certainty = min(sum(share**2 for _, share in glosses), 1)
    usual = certainty * rarities[0] + (1 - certainty) * rarest()
    return (
        *(Sense(word, -1, usual * sqrt((1 - certainty * _TO_GLOSSES**2) / len(own))) for word in own),
        *(
            Sense(word, row, _TO_GLOSSES * share * min(rare, rarities[0]))
            for (word, share), row, rare in zip(glosses, rows.tolist(), rarities, strict=True)
        ),
    )


def own_forms(token: str, glossary: Glossary) -> list[str]:
    """The word without its ending. A compound has a longer form too, as many begin alike."""
    if not (key := glossary.key(token)):
        return []
    with _STEMMER_LOCK:
        bare = stemmer.stemWord(key) or key if (stemmer := _stemmer_of(glossary.language)) else key
    is_compound = glossary.has_compounds and len(key) > _COMPOUND_STEM_LENGTH + 1
    return [bare, key[:_COMPOUND_STEM_LENGTH] + _CUT] if is_compound else [bare]


@cache
def _stemmer_of(language: str) -> Any:
    name = NAMES[language].lower()
    return Stemmer.Stemmer(name, 0) if name in Stemmer.algorithms() else None


def words_in(text: str, glossary: Glossary | None) -> list[str]:
    return list(filter(is_word, fold(glossary.separate(text)).split() if glossary else tokenize(text)))


def best_glosses(token: str, glossary: Glossary) -> list[str]:
    """One for each part of a compound. There is none if any is in doubt."""
    best = [part[0] for part in glossary.glosses_of(token)]
    return [word for word, _ in best] if all(share >= _SURE for _, share in best) else []


def stems_in(text: str, glossary: Glossary | None) -> list[str]:
    """Of a title's words and of their best glosses."""
    words = words_in(text, glossary)
    if glossary:
        telling = [word for word in words if not glossary.is_stop_word(word)]
        words = [
            each for word in telling for each in (*own_forms(word, glossary), *best_glosses(word, glossary))
        ]
    return list(map(stem, words))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """A word that English lacks is cut short, which serves most languages that inflect by endings."""
    if word.endswith(_CUT):
        return word
    with _STEMMER_LOCK:
        stemmed = str(_STEMMER.stemWord(word))
    if not word.isascii():
        # Accents change with the ending, as from Vogel to Vögel.
        word = stemmed = (
            _ACCENTS.sub("", unicodedata.normalize("NFD", stemmed)) if word[0] < "\u0590" else word
        )
    english = load_related_words()
    return stemmed if word in english or stemmed in english else stemmed[:_STEM_LENGTH]


def rarity(rows: Integers) -> Floats:
    """On the web at large. For rows of the related words, where -1 is a word that they lack."""
    return _rarities()[rows]


@cache
def rarest() -> float:
    return float(load_related_words().idf.max())


@cache
def _rarities() -> Floats:
    return np.append(load_related_words().idf, np.float32(rarest()))
