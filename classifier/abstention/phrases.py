"""Find any of many phrases in a text of any language, at the cost of one look-up for each of its words."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import product
from math import ceil

from classifier.weighting.tokens import separate

_HAN, _KANA, _HANGUL = "\u3005\u3400-\u9fff", "\u3041-\u3096\u30a1-\u30fa\u30fc", "\uac00-\ud7a3"
THAI = "\u0e01-\u0e4e"
UNSPACED = _HAN + _KANA + _HANGUL + THAI
"""Korean has spaces, but joins its particles to the word, and sites do not agree on where the spaces go."""
# Latin phrases are looked for in any text, and those of these scripts only where their letters are.
_SCRIPTS = {
    "arabic": re.compile("[\u0621-\u06ff]"),
    "cyrillic": re.compile("[\u0400-\u04ff]"),
    "devanagari": re.compile("[\u0900-\u097f]"),
    "greek": re.compile("[\u0370-\u03ff]"),
    "han": re.compile("[\u3041-\u9fff]"),
    "hangul": re.compile("[\uac00-\ud7a3]"),
    "hebrew": re.compile("[\u05d0-\u05ea]"),
    "thai": re.compile("[\u0e01-\u0e4e]"),
}
# What capitals lose (Turkish, Greek), and what writers spell in two ways or leave out.
_SPELLINGS = {
    **dict(zip("ıșşțţăâîёάέήίόύώأإآیىک\u0901", "issttaaiеαεηιουωاااييك\u0902", strict=True)),
    **dict.fromkeys("\u0640\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652\u093c", ""),
}
# A translation from English has a third as many characters in Chinese, and half in Japanese or Korean.
_HAN_SIZE, _SYLLABLE_SIZE = 3, 2
_WORD_SIZE = 6

_UNSPACED_RUN = re.compile(f"([{UNSPACED}]+)")
_HAN_RUN = re.compile(f"[{_HAN}]+")
_SYLLABLE_RUN = re.compile(f"[{_KANA}{_HANGUL}]+")
_CHOICE = re.compile(r"\(([^()]*)\)")
# Tokens that no phrase has, so that thousands can be made plain in one call.
_BETWEEN, _ANY_ENDING = "0between0", "0ending0"


def plain(text: str) -> str:
    """Lower-case tokens in one spelling, with one space on both sides of each.

    In a script without spaces each character is a token, so that a phrase may begin and end anywhere.
    """
    if text.isascii() or not _UNSPACED_RUN.search(text):
        text = separate(text)
    else:
        parts = _UNSPACED_RUN.split(unicodedata.normalize("NFKC", text))
        text = " ".join([" ".join(part) if place % 2 else separate(part) for place, part in enumerate(parts)])
    text = text.replace("İ", "I").lower()
    if not text.isascii():
        for letter, usual in _SPELLINGS.items():
            if letter in text:
                text = text.replace(letter, usual)
    return f" {' '.join(text.split())} "


def size_of(text: str) -> int:
    """About how many characters it would have in English."""
    if text.isascii():
        return len(text)
    han, syllables = sum(map(len, _HAN_RUN.findall(text))), sum(map(len, _SYLLABLE_RUN.findall(text)))
    return len(text) + (_HAN_SIZE - 1) * han + (_SYLLABLE_SIZE - 1) * syllables


def count_words(text: str) -> int:
    """Where a script has no spaces, about how many it would have in English."""
    unspaced = "".join(_UNSPACED_RUN.findall(text))
    return len(_UNSPACED_RUN.sub(" ", text).split()) + ceil(size_of(unspaced) / _WORD_SIZE)


class Phrases:
    """Written with commas or lines between them. "(log|sign) in (|now)" stands for four.

    A phrase that ends in * takes any ending. Each such phrase costs a scan of the text.
    """

    def __init__(self, listing_in: Callable[[str], str]) -> None:
        """`listing_in` gives the phrases of a script. It is not asked until a text has that script."""
        self._index_of = cache(lambda script: _Index(listing_in(script)))

    def found_in(self, plain_text: str) -> list[str]:
        """Those that are part of a longer one found are left out."""
        words, scripts = _read(plain_text)
        found: list[str] = []
        for script in scripts:
            found += self._index_of(script).found_in(plain_text, words)
        if len(found) < 2:
            return found
        return [phrase for phrase in found if not any(phrase in other != phrase for other in found)]

    def rest_of(self, plain_text: str) -> str:
        """The words that are in none of the phrases."""
        for phrase in sorted(self.found_in(plain_text), key=lambda phrase: (-len(phrase), phrase)):
            plain_text = plain_text.replace(phrase, " ")
        return plain_text

    def has_token(self, token: str) -> bool:
        """Whether a model's token is one of the phrases or, in a script without spaces, a piece of one."""
        text = plain(token)
        if _UNSPACED_RUN.match(token):
            return any(text in self._index_of(script).text for script in _read(text)[1])
        return bool(self.found_in(text))


class _Index:
    def __init__(self, listing: str) -> None:
        patterns = re.split(r"[,\n]", listing.replace("*", f" {_ANY_ENDING}"))
        self.text = plain(f" {_BETWEEN} ".join([phrase for item in patterns for phrase in _expand(item)]))
        self._stems: set[str] = set()
        # Under its longest word, each phrase is kept with its next longest.
        self._by_longest_word: dict[str, dict[str, str]] = {}
        for phrase in self.text.split(_BETWEEN):
            if _ANY_ENDING in phrase:
                self._stems.add(phrase.removesuffix(f" {_ANY_ENDING} "))
            elif words := sorted(phrase.split(), key=len)[-2:]:
                self._by_longest_word.setdefault(words[-1], {})[phrase] = words[0]
        self._longest_words = frozenset(self._by_longest_word)

    def found_in(self, plain_text: str, words: frozenset[str]) -> list[str]:
        found = [stem for stem in self._stems if stem in plain_text] if self._stems else []
        for longest in self._longest_words & words:
            for phrase, next_longest in self._by_longest_word[longest].items():
                if next_longest in words and phrase in plain_text:
                    found.append(phrase)
        return found


@lru_cache(maxsize=16)
def _read(plain_text: str) -> tuple[frozenset[str], tuple[str, ...]]:
    """Its words, and the scripts whose phrases it may have."""
    words = frozenset(plain_text.split())
    if plain_text.isascii():
        return words, ("latin",)
    initials = "".join({word[0] for word in words if word >= "\u0370"})  # Greek is the first after Latin.
    return words, ("latin", *[name for name, letter in _SCRIPTS.items() if letter.search(initials)])


def _expand(pattern: str) -> Iterator[str]:
    return map("".join, product(*(part.split("|") for part in _CHOICE.split(pattern))))
