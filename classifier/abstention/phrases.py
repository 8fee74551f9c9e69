"""Find any of many phrases in a text, at the cost of one look-up for each of its words."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from classifier.weighting.tokens import separate

_CHOICE = re.compile(r"\(([^()]*)\)")
# A token that no phrase has, so that thousands can be made plain in one call.
_BETWEEN = "0between0"


def plain(text: str) -> str:
    """Lower-case tokens, with one space on both sides of each."""
    return f" {' '.join(separate(text).replace('İ', 'I').lower().split())} "


class Phrases:
    """Written with commas or lines between them. "(log|sign) in (|now)" stands for four."""

    def __init__(self, listing: str) -> None:
        # Under its longest word, each phrase is kept with its next longest.
        self._by_longest_word: dict[str, dict[str, str]] = {}
        phrases = [phrase for pattern in re.split(r"[,\n]", listing) for phrase in _expand(pattern)]
        for phrase in plain(f" {_BETWEEN} ".join(phrases)).split(_BETWEEN):
            if words := sorted(phrase.split(), key=len)[-2:]:
                self._by_longest_word.setdefault(words[-1], {})[phrase] = words[0]
        self._longest_words = frozenset(self._by_longest_word)

    def found_in(self, plain_text: str) -> list[str]:
        """Those that are part of a longer one found are left out."""
        words = _words_of(plain_text)
        if self._longest_words.isdisjoint(words):
            return []
        found = [
            phrase
            for longest in self._longest_words & words
            for phrase, next_longest in self._by_longest_word[longest].items()
            if next_longest in words and phrase in plain_text
        ]
        return [phrase for phrase in found if sum(phrase in other for other in found) == 1]

    def rest_of(self, plain_text: str) -> list[str]:
        """The words that are in none of the phrases."""
        for phrase in sorted(self.found_in(plain_text), key=lambda phrase: (-len(phrase), phrase)):
            plain_text = plain_text.replace(phrase, " ")
        return plain_text.split()


@lru_cache(maxsize=16)
def _words_of(plain_text: str) -> frozenset[str]:
    return frozenset(plain_text.split())


def _expand(pattern: str) -> Iterator[str]:
    return map("".join, product(*(part.split("|") for part in _CHOICE.split(pattern))))
