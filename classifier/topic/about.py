"""Read the words that a user gives for a topic. Commas part them, and each part may have its own language."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from statistics import fmean

import numpy as np

from classifier.languages.detection import ENGLISH, likeliest_languages
from classifier.languages.glossary import glossary_of, glossed_languages
from classifier.languages.reading import features_in
from classifier.page import Page
from classifier.related import load_related_words
from classifier.topic.profile import Profile, mean_profile, profile_of, stop_words_of, weighed_profile
from classifier.topic.senses import best_glosses, rarity, senses_of, stem, words_in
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
            own = {word: senses[0] for word in words if (senses := senses_of(word, glossary))}
            phrases.append({stem(sense.word): sense.weight for sense in own.values()})
            words = [gloss for word in own for gloss in best_glosses(word, glossary)]
        rarities = rarity(load_related_words().rows(words)).tolist()
        phrases.append(dict(zip(map(stem, words), rarities, strict=True)))
    return tuple(filter(None, phrases))


def _parts(about: str) -> Iterator[tuple[str, str]]:
    for part in re.split("[,;，、،]", about):
        if words_in(part, None):
            yield part, _language_of(part)


def _language_of(words: str) -> str:
    """A few words show their language badly. Of the likeliest, it is the one that knows most of them."""
    if (english := _known_share(words, ENGLISH)) == 1:
        return ENGLISH
    likeliest = likeliest_languages(words)
    candidates = [language for language in likeliest if language in glossed_languages()][:_CANDIDATES]
    shares = {language: _known_share(words, language) for language in candidates}
    best = max(shares, key=shares.__getitem__)
    if shares[best] > max(english, 0.5):
        return best
    return ENGLISH if english and words.isascii() else likeliest[0]


def _known_share(text: str, language: str) -> float:
    if language == ENGLISH:
        return fmean(word in load_related_words() for word in words_in(text, None))
    if not (glossary := glossary_of(language)) or not (words := words_in(text, glossary)):
        return 0.0
    return fmean(1 if word in glossary else _KNOWN_IN_PARTS * bool(glossary.parts_of(word)) for word in words)
