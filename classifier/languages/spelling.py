"""One key for all the spellings of a word."""

import re
import unicodedata

from classifier.weighting.tokens import INVISIBLE

JOINT = "_"
"""Stands for the space inside a Vietnamese word."""
OTHER_SCRIPT = re.compile("[\u0370-\u1cff\u3040-\ud7af]")
"""A letter that is not Latin."""

_HEBREW_POINTS, _ARABIC_VOWELS = range(0x591, 0x5C8), range(0x64B, 0x660)
_DROPPED = dict.fromkeys(
    [*map(ord, f"{INVISIBLE}\u0301\u0307\u0640\u0670"), *_HEBREW_POINTS, *_ARABIC_VOWELS]
)
# Letters that writers and keyboards exchange freely, in Turkish, Romanian, Russian, Arabic and Persian.
_FOLDED = _DROPPED | str.maketrans("ışșţёأإآىیک", "issțеاااييك")


def key_of_word(word: str) -> str:
    if word.isascii():
        return word.lower()
    # NFKC takes Thai's AM apart, which no text does.
    normal = unicodedata.normalize("NFKC", word).replace("\u0e4d\u0e32", "\u0e33")
    return normal.casefold().translate(_FOLDED)
