"""One key for all the spellings of a word."""

import unicodedata

JOINT = "_"
"""Stands for the space inside a Vietnamese word."""
INVISIBLE = "\u00ad\u200c\u200d\u2060\ufe0e\ufe0f"

_HEBREW_POINTS, _ARABIC_VOWELS = range(0x591, 0x5C8), range(0x64B, 0x660)
_DROPPED = dict.fromkeys(
    [*map(ord, f"{INVISIBLE}\u0301\u0307\u0640\u0670"), *_HEBREW_POINTS, *_ARABIC_VOWELS]
)
# Letters that writers and keyboards exchange freely, in Turkish, Romanian, Russian, Arabic and Persian.
_EXCHANGED = str.maketrans("ışţёأإآىیک", "isțеاااييك")


def key_of_word(word: str) -> str:
    if word.isascii():
        return word.lower()
    # NFKC takes Thai's AM apart, which no text does.
    normal = unicodedata.normalize("NFKC", word).replace("\u0e4d\u0e32", "\u0e33")
    return normal.casefold().translate(_FOLDED)


_FOLDED = _DROPPED | _EXCHANGED | str.maketrans("ș", "s")
