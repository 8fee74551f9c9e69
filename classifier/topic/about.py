"""Read the words that a user gives for a topic. Commas part them, and each part may have its own language."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from statistics import fmean

import numpy as np

from classifier.languages.detection import ENGLISH, likeliest_languages
from classifier.languages.glossary import Glossary, glossary_of
from classifier.languages.reading import features_in
from classifier.languages.spelling import OTHER_SCRIPT
from classifier.page import Page
from classifier.related import load_related_words
from classifier.topic.profile import Profile, mean_profile, profile_of, stop_words_of, weighed_profile
from classifier.topic.senses import best_glosses, own_forms, rarity, senses_of, stem, words_in
from classifier.weighting.scheme import Weighting

Phrase = Mapping[str, float]
"""The stems of a few words, each with its rarity."""

_CANDIDATES = 4
_STEMS = 1000
_KNOWN_IN_PARTS = 0.8


def profile_of_words(about: str, weighting: Weighting) -> Profile:
    by_language = defaultdict(list)
    for part, language in _parts(about):
        by_language[language].append(part)
    pages = {language: Page(text=", ".join(parts)) for language, parts in by_language.items()}
    profiles = [
        profile_of(page, features_in(language, page, weighting), weighting)
        for language, page in pages.items()
    ]
    return mean_profile(profiles or [weighed_profile([], np.zeros(0))], _STEMS)


def phrases_of(about: str, weighting: Weighting, is_glossed: bool = True) -> tuple[Phrase, ...]:
    """A part in another language gives two: its own words, and the English for them."""
    phrases = []
    for part, language in _parts(about):
        glossary = glossary_of(language) if is_glossed else None
        stop_words = weighting.stop_words | (frozenset() if glossary else stop_words_of(language))
        words = [word for word in words_in(part, glossary) if word not in stop_words]
        if glossary:
            own = {word: senses for word in words if (senses := senses_of(word, glossary))}
            phrases.append(
                {stem(form): own[word][0].weight for word in own for form in own_forms(word, glossary)}
            )
            glosses = [best_glosses(word, glossary) for word in own]
            words = list(chain.from_iterable(glosses)) if all(glosses) else []
        rarities = rarity(load_related_words().rows(words)).tolist()
        phrases.append(dict(zip(map(stem, words), rarities, strict=True)))
    return tuple(filter(None, phrases))


def _parts(about: str) -> Iterator[tuple[str, str]]:
    for part in re.split("[,;，、،]", about):
        if words_in(part, None):
            yield part, _language_of(part)


def _language_of(words: str) -> str:
    """A few words show their language badly. Of the likeliest, it is the one that knows most of them."""
    is_plain = words.isascii()
    english = fmean(word in load_related_words() for word in words_in(words, None))
    if is_plain and english == 1:
        return ENGLISH
    likeliest = [language for language in likeliest_languages(words) if is_plain or language != ENGLISH]
    candidates = filter(None, map(glossary_of, likeliest))
    fits = {each.language: _fit(words, each) for each in islice(candidates, _CANDIDATES)}
    best = max(fits, key=fits.__getitem__, default=ENGLISH)
    is_latin = not OTHER_SCRIPT.search(words)
    if fits and fits[best][0] > max(english * is_latin, 0.5):
        return best
    # A rare English word is unknown too, and must not get the glosses of one that looks like it.
    is_english = is_latin and (english or (is_plain and likeliest[0] in fits))
    return ENGLISH if is_english else likeliest[0]


def _fit(text: str, glossary: Glossary) -> tuple[float, int]:
    """The share of the words that it knows. Where scripts have no spaces, fewer and longer words fit better."""

    def known(word: str) -> float:
        if glossary.is_stop_word(word):
            return 1
        if not best_glosses(word, glossary):
            return 0
        is_compound = glossary.has_compounds and len(glossary.parts_of(word)) > 1
        return 1 if word in glossary else _KNOWN_IN_PARTS * (is_compound or not text.isascii())

    words = words_in(text, glossary)
    return fmean(list(map(known, words)) or [0]), -len(words)
