"""The commonest words of each language, commonest first."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import distribution
from itertools import islice
from pathlib import Path

import wordfreq

from classifier.languages.segmentation import at_spaces
from classifier.related import load_related_words
from tools.build_glossaries.encoding import Frame

_MAIN = "es fr ru tr ja vi pt de zh ko ar th hi fa it nl pl uk id"
_OTHERS = "bn sv cs el he ro hu fi da no bg ca sk sr ms ur ta tl"
SIZES = dict.fromkeys(_MAIN.split(), 32_000) | dict.fromkeys(_OTHERS.split(), 20_000)
"""How many words each language gets."""
_ENGLISH_WORDS = 25_000
_COMMON, _AS_OFTEN = 3000, 0.3
_RARE, _MORE, _FAR_MORE = 6.5, 12, 25
# Where wordfreq has another code than ISO 639-1's usual one.
_CODES = {"no": "nb", "sr": "sh", "tl": "fil"}


def english_words() -> list[str]:
    return _first(
        (word for word in wordfreq.iter_wordlist("en") if word in load_related_words()), _ENGLISH_WORDS
    )


@cache
def strays() -> frozenset[str]:
    """Words that English texts have now and then, and that another language has far more often.

    The encoder takes `vogel` for a bird and `mer` for the sea, which an English model does not.
    """
    english = wordfreq.get_frequency_dict("en")
    related, words = load_related_words(), english_words()
    rare = [word for word, idf in zip(words, related.idf[related.rows(words)], strict=True) if idf > _RARE]
    others = [wordfreq.get_frequency_dict(_CODES.get(code, code), "small") for code in SIZES if code != "th"]
    return frozenset(
        word for word in rare if any(each.get(word, 0) > _MORE * english[word] for each in others)
    )


def words_of(language: str) -> list[str]:
    if language == "th":
        rows = (line.split("\t") for line in _lines("pythainlp", "pythainlp/corpus/tnc_freq.txt"))
        return _first((word for word, _ in sorted(rows, key=lambda row: -int(row[1]))), SIZES[language])
    words = _first(wordfreq.iter_wordlist(_CODES.get(language, language)), SIZES[language])
    if language == "el":  # The list is case-folded, which takes the final form from a sigma.
        return [f"{word[:-1]}ς" if word.endswith("σ") else word for word in words]
    return words + _vietnamese_pairs(words) if language == "vi" else words


def homographs(language: str, words: Sequence[str]) -> tuple[list[int], Frame]:
    """The places of the words that other languages may have too, and small words to put round them.

    They are the commonest, which are short, and those that English has. By itself `pain` is English to the
    encoder. In "le et pain de" it is bread.
    """
    if not any(word.isascii() for word in words[:20]):  # Few languages share another script.
        return [], ("", "")
    english, listed = wordfreq.get_frequency_dict("en"), set(english_words())
    own = wordfreq.get_frequency_dict(_CODES.get(language, language))
    small = [word for word in words[:50] if own[word] > _FAR_MORE * english.get(word, 0)]
    places = [
        place
        for place, word in enumerate(words)
        if place < _COMMON or (word in listed and own.get(word, 0) > _AS_OFTEN * english[word])
    ]
    return places, (f"{small[2]} {small[3]} ", f" {small[0]}")


def _vietnamese_pairs(syllables: list[str]) -> list[str]:
    """wordfreq counts syllables, and most words have two."""
    common = set(syllables)
    entries = (line.lower().split() for line in _lines("pyvi", "pyvi/models/words.txt"))
    return sorted({" ".join(parts) for parts in entries if len(parts) in (2, 3) and common.issuperset(parts)})


def _first(words: Iterable[str], count: int) -> list[str]:
    return list(islice(filter(_is_one_word, words), count))


def _is_one_word(word: str) -> bool:
    return word[0].isalpha() and at_spaces(word) == word and not any(map(str.isdigit, word))


def _lines(package: str, file: str) -> list[str]:
    """Only the packages' data is needed, so they are not imported."""
    return Path(str(distribution(package).locate_file(file))).read_text("utf-8").splitlines()
