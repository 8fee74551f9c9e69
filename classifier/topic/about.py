"""Read the words that a user gives for a topic. Commas part them, and each part may have its own language."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from statistics import fmean

import numpy as np

from classifier.languages.detection import ENGLISH, likeliest_languages
from classifier.languages.glossary import Glossary, glossary_of, glossed_languages, load_glossary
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
_RARE = 7.0
_IN_HAN = ["zh", "ja"]
_HAN = re.compile("[\u3400-\u9fff]")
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
            yield part, (language := _language_of(part))
            # Chinese and Japanese write many words alike.
            if language in _IN_HAN and len({_fit(part, load_glossary(each), True) for each in _IN_HAN}) == 1:
                yield part, _IN_HAN[language == _IN_HAN[0]]


def _language_of(words: str) -> str:
    """A few words show their language badly. Of the likeliest, it is the one that knows most of them."""
    rows = load_related_words().rows(words_in(words, None))
    # English texts have a few words of every language, so a rare one is only half English.
    english = 0 if OTHER_SCRIPT.search(words) else np.mean((rows >= 0) / (1 + (rarity(rows) > _RARE)))
    if english == 1 and words.isascii():
        return ENGLISH
    likeliest = likeliest_languages(words)
    if likeliest[0] == ENGLISH and words.isascii():
        return ENGLISH
    candidates = [language for language in likeliest if language in glossed_languages()][:_CANDIDATES]
    candidates += _IN_HAN if _HAN.search(words) else []  # One character tells the library nothing.
    fits = {each: _fit(words, load_glossary(each), each in (likeliest[0], *_IN_HAN)) for each in candidates}
    best = max(fits, key=fits.__getitem__, default=None)
    if best and fits[best][0] > max(english, 0.5):
        return best
    # An unknown word must not get the glosses of one that only looks like it.
    return ENGLISH if english or (words.isascii() and likeliest[0] in fits) else likeliest[0]


def _fit(text: str, glossary: Glossary, is_likeliest: bool) -> tuple[float, int]:
    """The share of the words that it knows. In a script without spaces, fewer words fit better."""

    def known(word: str) -> float:
        is_sure = glossary.is_stop_word(word) or bool(best_glosses(word, glossary))
        if word in glossary:
            return 1 if is_sure or is_likeliest else 0
        is_compound = glossary.has_compounds and len(glossary.parts_of(word)) > 1
        return _KNOWN_IN_PARTS * (
            (is_sure and not text.isascii()) or (is_compound and (is_sure or is_likeliest))
        )

    words = words_in(text, glossary)
    return 0 if all(map(glossary.is_stop_word, words)) else fmean(map(known, words)), -len(words)
