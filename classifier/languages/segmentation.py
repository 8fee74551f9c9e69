"""Cut a text into the words of its language, as it spells them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping

from classifier.languages.spelling import JOINT, key_of_word
from classifier.weighting.tokens import INVISIBLE

_HAN_AND_HIRAGANA = "\u3005\u3040-\u309f\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_THAI = "\u0e00-\u0e7f"
# A run of katakana or of Hangul is a word or a compound, as it would be between spaces.
_RUNS = re.compile(f"([{_HAN_AND_HIRAGANA}{_THAI}]+)|[\u30a0-\u30ff\uff66-\uff9f]+|[\uac00-\ud7af]+")
# Vowels and tones that belong to the consonant before them.
_THAI_TAILS = frozenset(map(chr, [*range(0xE30, 0xE3B), *range(0xE47, 0xE4F)]))


class _Kept(dict[int, int]):
    """A table for `str.translate` that makes spaces of all but letters, marks and digits."""

    def __missing__(self, code: int) -> int:
        is_kept = unicodedata.category(chr(code))[0] in "LMN" or chr(code) in INVISIBLE
        return self.setdefault(code, code if is_kept else ord(" "))


_KEPT = _Kept()


def at_spaces(text: str) -> str:
    return text.translate(_KEPT)


class LongestMatch:
    """For scripts without spaces. From left to right, it takes the longest word that it knows."""

    def __init__(self, words: Collection[str], variants: Mapping[int, str]) -> None:
        self._variants = variants
        self._beginnings = {word[:end]: False for word in words for end in range(1, len(word))}
        self._beginnings |= dict.fromkeys(words, True)

    def __call__(self, text: str) -> str:
        return _RUNS.sub(lambda run: f" {self._cut(run[1]) if run[1] else run[0]} ", at_spaces(text))

    def _cut(self, run: str) -> str:
        plain, is_word = f"{run.translate(self._variants)} ", self._beginnings.get
        words: list[str] = []
        start = unknown_from = 0
        while start < len(run):
            end, best = start + 1, 0
            while (found := is_word(plain[start:end])) is not None:
                if found and plain[end] not in _THAI_TAILS:
                    best = end
                end += 1
            if best:
                words += run[unknown_from:start], run[start:best]
                unknown_from = best
            start = best or start + 1
        return " ".join([*words, run[unknown_from:]])


class JoinedSyllables:
    """Vietnamese has a space after each syllable, and most of its words have two."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = {tuple(word.split(JOINT)) for word in words if JOINT in word}

    def __call__(self, text: str) -> str:
        spelled = at_spaces(text).split()
        plain = key_of_word(" ".join(spelled)).split(" ")
        if len(plain) != len(spelled):
            plain = list(map(key_of_word, spelled))
        words, start = [], 0
        while start < len(spelled):
            size = next((size for size in (3, 2) if tuple(plain[start : start + size]) in self._words), 1)
            words.append(JOINT.join(spelled[start : start + size]))
            start += size
        return " ".join(words)
