"""A glossary gives each word of one language its glosses, which are the English words nearest in meaning.

`python -m tools.build_glossaries` writes their files. Each is read when a page first needs it.
"""

import io
from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from classifier.arrays import Flags, Floats, Integers
from classifier.languages.segmentation import JoinedSyllables, LongestMatch, at_spaces
from classifier.languages.spelling import key_of_word
from classifier.weighting.hashing import hashes_of

FOLDER = Path(__file__).with_name("glossaries")
ENGLISH_FILE = "english.txt"
_LEVELS = 15
_LONGEST_WORD = 40
_ENDING = 3
# The fewest letters that can be trusted as part of a word. Some scripts say more with each.
_SHORTEST_PART = {"ja": 3, "zh": 3, "ar": 3, "he": 3, "fa": 3, "ur": 3}
_USUAL_SHORTEST_PART = 4
# These join words so freely that a shorter one may lead, as in See-vogel.
_COMPOUNDING = ("de", "nl", "sv", "da", "no", "fi", "hu")


class English(NamedTuple):
    """The words that serve as glosses."""

    words: list[str]
    hashes: Integers
    known: frozenset[str]


class Glosses(NamedTuple):
    """Of some tokens, in their order. A token's best gloss comes first."""

    sources: Integers
    """The number of the token that each stands for."""
    words: Integers
    """Among `English.words`."""
    shares: Floats
    """How much of its token's weight each one carries."""
    is_stop_word: Flags
    """For each token."""
    is_glossed: Flags
    """For each token. One that is not, such as a name, stands for itself."""

    @property
    def hashes(self) -> Integers:
        return load_english().hashes.take(self.words)


@dataclass(frozen=True, eq=False, repr=False)
class Glossary:
    language: str
    words: Sequence[str]
    """Their keys, sorted."""
    glosses: Integers
    """A row for each word, with the best first."""
    shares: Floats
    """0 where a word has fewer glosses than there is room for."""
    are_stop_words: Flags
    variants: Mapping[int, str] = field(default_factory=dict)
    """From the letters of a second script to those of `words`, as from traditional Chinese to simplified."""

    @cached_property
    def separate(self) -> Callable[[str], str]:
        """It puts spaces, and nothing else, between the words of a text."""
        if self.language in ("zh", "ja", "th"):
            return LongestMatch(self.words, self.variants)
        return JoinedSyllables(self.words) if self.language == "vi" else at_spaces

    @property
    def has_compounds(self) -> bool:
        return self.language in _COMPOUNDING

    def look_up(self, tokens: Sequence[str]) -> Glosses:
        # Most tokens are their own keys, and are found with no call for each.
        own_rows = np.fromiter(map(self._rows.get, tokens, repeat(-1)), np.int64, len(tokens))
        is_missing, sizes = own_rows < 0, np.ones(len(tokens), np.int64)
        parts = [self.parts_of(tokens[number]) for number in is_missing.nonzero()[0].tolist()]
        sizes[is_missing] = list(map(len, parts))
        owners, rows = np.arange(len(tokens)).repeat(sizes), own_rows.repeat(sizes)
        rows[rows < 0] = list(chain.from_iterable(parts))
        shares = self.shares[rows]
        places, ranks = shares.nonzero()
        stop_parts = np.bincount(owners, self.are_stop_words[rows], len(tokens))
        return Glosses(
            sources=owners[places],
            words=self.glosses[rows[places], ranks],
            shares=shares[places, ranks],
            is_stop_word=(stop_parts == sizes) & (sizes > 0),
            is_glossed=np.bincount(owners[places], minlength=len(tokens)) > 0,
        )

    def glosses_of(self, token: str) -> list[list[tuple[str, float]]]:
        """For each part of one token, its glosses with their shares."""
        english = load_english().words
        parts = (
            zip(self.glosses[row], self.shares[row].tolist(), strict=True) for row in self.parts_of(token)
        )
        return list(
            filter(None, ([(english[word], share) for word, share in part if share] for part in parts))
        )

    def is_stop_word(self, token: str) -> bool:
        return bool(parts := self.parts_of(token)) and self._stop_rows.issuperset(parts)

    def __contains__(self, token: str) -> bool:
        return self.key(token) in self._rows

    def key(self, token: str) -> str:
        return key_of_word(token[: 2 * _LONGEST_WORD]).translate(self.variants)

    @cached_property
    def parts_of(self) -> Callable[[str], tuple[int, ...]]:
        """The rows for a token: its own, that of another form of it, or those of a compound's parts."""
        return lru_cache(maxsize=1 << 14)(self._parts_of)

    def _parts_of(self, token: str) -> tuple[int, ...]:
        key = self.key(token)
        if (row := self._rows.get(key)) is not None:
            return (row,)
        if len(key) > _LONGEST_WORD or "0" in key or key in load_english().known:
            return ()
        if self.language == "ko":
            return self._without_particles(key)
        if (row := self._other_form(key)) is not None:
            return (row,)
        rows, shortest = self._rows, _SHORTEST_PART.get(self.language, _USUAL_SHORTEST_PART)
        first = shortest - self.has_compounds
        heads = [end for end in range(len(key) - 1, first - 1, -1) if key[:end] in rows]
        for end in heads:
            # A letter or two may link the parts, as in Arbeit-s-markt.
            for rest in (key[end:], key[end + 1 :]):
                if len(rest) >= shortest and (tail := rows.get(rest) or self._other_form(rest)):
                    return self._telling(rows[key[:end]], tail)
        # Less than half of a word is more often chance than kinship.
        starts = range(1, min(len(key) - shortest, len(key) // 2) + 1)
        parts = [key[:end] for end in heads[:1]] + [key[start:] for start in starts if key[start:] in rows]
        best = max(parts, key=len, default="")
        return self._telling(rows[best]) if 2 * len(best) >= len(key) > 0 else ()

    def _without_particles(self, key: str) -> tuple[int, ...]:
        """A Korean word is a noun or two, or a verb's stem, and then its particles and endings."""
        rows: list[int] = []
        while end := next((end for end in range(len(key), 1, -1) if key[:end] in self._rows), 0):
            rows.append(self._rows[key[:end]])
            key = key[end:]
        if not rows and key[:1] in self._rows and self.is_stop_word(key[1:]):
            rows.append(self._rows[key[0]])
        return self._telling(*rows) or tuple(rows)

    def _other_form(self, key: str) -> int | None:
        """A word that differs only in its ending. In a sorted list, the likest is next to it."""
        place, shortest = bisect(self.words, key), _SHORTEST_PART.get(self.language, _USUAL_SHORTEST_PART)
        neighbours = self.words[(first := max(place - 1, 0)) : place + 1]
        for shared in range(len(key), max(shortest, len(key) - _ENDING - 1, (2 * len(key) - 1) // 3), -1):
            for row, word in enumerate(neighbours, first):
                if len(word) - shared <= _ENDING and word.startswith(key[:shared]):
                    return row
        return None

    def _telling(self, *rows: int) -> tuple[int, ...]:
        return tuple(row for row in rows if row not in self._stop_rows)

    @cached_property
    def _stop_rows(self) -> frozenset[int]:
        return frozenset(self.are_stop_words.nonzero()[0].tolist())

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def to_bytes(self) -> bytes:
        levels = np.rint(self.shares * _LEVELS).astype(np.uint8)
        np.savez_compressed(
            buffer := io.BytesIO(),
            words=_as_array(" ".join(self.words)),
            glosses=(self.glosses * (levels > 0)).astype(np.uint16),
            levels=levels,
            are_stop_words=self.are_stop_words,
            variants=_as_array(" ".join(chr(code) + plain for code, plain in self.variants.items())),
        )
        return buffer.getvalue()


@cache
def glossed_languages() -> frozenset[str]:
    return frozenset(file.stem for file in FOLDER.glob("*.npz"))


def glossary_of(language: str | None) -> Glossary | None:
    return load_glossary(language) if language and language in glossed_languages() else None


@cache
def load_glossary(language: str) -> Glossary:
    with np.load(FOLDER / f"{language}.npz") as arrays:
        words, variants = (arrays[name].tobytes().decode().split() for name in ("words", "variants"))
        return Glossary(
            language,
            words,
            arrays["glosses"],
            arrays["levels"] / np.float32(_LEVELS),
            arrays["are_stop_words"],
            {ord(entry[0]): entry[1:] for entry in variants},
        )


@cache
def load_english() -> English:
    words = (FOLDER / ENGLISH_FILE).read_text("utf-8").split()
    return English(words, hashes_of(words), frozenset(words))


def _as_array(text: str) -> Integers:
    return np.frombuffer(text.encode(), np.uint8)
