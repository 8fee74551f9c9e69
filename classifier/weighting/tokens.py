"""Split text into tokens, in any script.

A token is a run of letters, marks and digits, in lower case and with every ASCII digit folded to 0.
Scripts without spaces give overlapping runs of characters instead, which needs no dictionary.
"""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from classifier.arrays import Flags, Integers

INVISIBLE = "\u00ad\u200c\u200d\u2060\ufe0e\ufe0f"
"""Characters that are found inside words, and are no part of them."""

_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# Han, kana and Hangul. Korean has spaces, but joins its particles to the word.
_PAIRED_SCRIPTS = re.compile("[\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f]+")
# Thai, Lao, Burmese and Khmer: alphabets, in which two characters say too little.
_TRIPLED_SCRIPTS = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+")
_PUNCTUATION_TO_SPACE = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_ALL_ELSE_TO_SPACE = _PUNCTUATION_TO_SPACE[:128] + b" " * 128
_ASCII, _CONTINUATION_BYTES = bytes(range(128)), bytes(range(128, 192))
_FIRST_IDEOGRAPH = "\u3400"
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")


def tokenize(text: str) -> list[str]:
    return fold(separate(text)).split()


def separate(text: str) -> str:
    """The text's tokens as it spells them, with nothing but spaces between."""
    data = text.encode("utf-8", "replace")
    # Most text has only a few kinds of quotes and accents. Replacing each kind beats a scan by far.
    rare = set() if text.isascii() else set(data.translate(None, _ASCII).decode())
    if all(map(_is_separator, rare)):
        return data.translate(_ALL_ELSE_TO_SPACE, _CONTINUATION_BYTES).decode()
    data = data.translate(_PUNCTUATION_TO_SPACE)
    if len(rare) < 30 and all(map(_stands_alone, rare)):
        for character in rare:
            data = data.replace(character.encode(), _separate_short(character).encode())
        return data.decode()
    return _NOT_ASCII.sub(_separate_match, unicodedata.normalize("NFC", data.decode()))


def fold(separated: str) -> str:
    """Fold case and digits. Every character keeps its place, so a token's spelling can be found again."""
    return separated.replace("İ", "I").lower().encode().translate(_DIGITS_TO_ZERO).decode()


def is_word(token: str) -> bool:
    """Numbers and single letters are tokens, but no words. One Chinese character is a word."""
    return token[0] != "0" if len(token) > 1 else token >= _FIRST_IDEOGRAPH


def are_words(initials: Integers, lengths: Integers) -> Flags:
    """`is_word` for many tokens, by the code point that each starts with."""
    return np.where(lengths > 1, initials != ord("0"), initials >= ord(_FIRST_IDEOGRAPH))


@lru_cache(maxsize=1 << 12)
def _is_separator(character: str) -> bool:
    return _kept_character(character) == " "


@lru_cache(maxsize=1 << 12)
def _stands_alone(character: str) -> bool:
    """Whether it is read in the same way whatever its neighbours: symbols, and the letters of Europe."""
    kind = unicodedata.category(character)[0]
    return kind not in "LMN" or (kind != "M" and character < "\u0590")


def _separate_match(match: re.Match[str]) -> str:
    run = match[0]
    return _separate_short(run) if len(run) < 20 else _separate_run(run)


def _separate_run(run: str) -> str:
    # Symbols go before NFKC, which would turn ™ into letters.
    run = unicodedata.normalize("NFKC", "".join(map(_kept_character, run)))
    run = "".join(map(_kept_character, run))
    run = _PAIRED_SCRIPTS.sub(lambda match: _overlapping(match[0], 2), run)
    return _TRIPLED_SCRIPTS.sub(lambda match: _overlapping(match[0], 3), run)


_separate_short = lru_cache(maxsize=1 << 15)(_separate_run)


@lru_cache(maxsize=1 << 15)
def _kept_character(character: str) -> str:
    if character in INVISIBLE:
        return ""
    return character if unicodedata.category(character)[0] in "LMN" else " "


def _overlapping(run: str, size: int) -> str:
    return f" {' '.join([run[start : start + size] for start in range(max(len(run) - size, 0) + 1)])} "
