"""Tell a text's language by its script and its commonest words."""

import tomllib
import unicodedata
from collections import Counter
from collections.abc import Collection
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

PLACEHOLDER = "placeholder Latin"
LATIN = "Latin"

_SAMPLE_LENGTH = 600
# Of a text's tokens, the listed words of its language make a quarter or so.
_COMMON_SHARE = 0.1
_LEAD = 2
_SHORT_SAMPLE = 50
# One character of these scripts says as much as several letters, so they outweigh English names and code.
_DENSE_SCRIPTS = {"Cjk": "Chinese", "Hiragana": "Japanese", "Katakana": "Japanese", "Hangul": "Korean"}
_KANA_SHARE = 0.1


class Language(NamedTuple):
    script: str
    votes: Counter[str]
    """For each language, how many of the sample's tokens are among its commonest words."""
    name: str
    """Empty if the words do not tell."""

    def foreign_to(self, known: Collection[str]) -> str | None:
        """How to call it, if it is none of the `known` languages and scripts."""
        if self.name in known or self.script in known or not self.script:
            return None
        if self.name:
            nearest = max((self.votes[name] for name in known), default=0)
            return self.name if self.votes[self.name] > _LEAD * nearest else None
        if any(_script_of_language(name) == self.script for name in known):
            return None
        return self.script if self.script in _DENSE_SCRIPTS.values() else f"the {self.script} script"


def language_of(folded: str) -> Language:
    """`folded` is lower-case tokens between spaces. It is sampled in three places, as openings mislead."""
    step = max(len(folded) // 3, _SAMPLE_LENGTH)
    sample = "".join(folded[start : start + _SAMPLE_LENGTH] for start in range(0, 3 * step, step))
    tokens = sample.split()
    size = len(tokens) - f" {sample}".count(" 0")
    script = _main_script(tokens) if not sample.isascii() else LATIN if size else ""
    languages_of = _languages_by_word(script)
    common = list(filter(languages_of.__contains__, tokens))
    votes = Counter(chain.from_iterable(map(languages_of.__getitem__, common)))
    distinct = Counter(chain.from_iterable(map(languages_of.__getitem__, set(common))))
    best = max(votes, key=lambda name: votes[name] + distinct[name], default="")
    is_clear = distinct[best] >= (2 if size < _SHORT_SAMPLE else 4) and votes[best] >= _COMMON_SHARE * size
    return Language(script, votes, best if is_clear else "")


def _main_script(tokens: list[str]) -> str:
    initials = "".join([token[0] for token in tokens]).replace("0", "")
    if initials.isascii():
        return LATIN if initials else ""
    scripts = Counter(map(_script_of, initials))
    if scripts["Japanese"] > _KANA_SHARE * scripts["Chinese"]:
        scripts["Japanese"] += scripts.pop("Chinese", 0)
    return scripts.most_common(1)[0][0]


@lru_cache(maxsize=1 << 13)
def _script_of(character: str) -> str:
    script = unicodedata.name(character, "").replace("-", " ").partition(" ")[0].title()
    return _DENSE_SCRIPTS.get(script, script)


@cache
def _script_of_language(name: str) -> str:
    return _script_of(_common_words()[name][0]) if name in _common_words() else name


@cache
def _common_words() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))


@cache
def _languages_by_word(script: str) -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for name, words in _common_words().items():
        if _script_of_language(name) == script:
            for word in words.split():
                languages.setdefault(word, []).append(name)
    return languages
