"""Name the language of a page."""

import unicodedata
from functools import cache
from threading import Lock
from typing import Any

from classifier.languages.names import NAMES, code_of
from classifier.page import Page

ENGLISH = "en"

# A page is sampled in several places, as an opening or a block of code would mislead.
_PLACES, _SAMPLE, _SAMPLE_BYTES = 4, 80, 100
# Prior odds. They settle a few words, or close kin such as Malay and Indonesian. A sentence outweighs them.
_ODDS_IF_DECLARED, _ODDS_OF_ENGLISH = 30.0, 8.0
# Few pages are in these, and a list of names or a few words of Spanish or French often looks like one.
_RARE, _ODDS_IF_RARE = ("la", "an", "oc", "vo", "wa"), 0.02
_LEAST_SHARE = 0.4
_LOADING = Lock()


def language_of(page: Page) -> str | None:
    """Its ISO 639-1 code, by its text. Where that says too little, it is the declared one, or None."""
    return language_of_text(f"{page.title} {page.description} {page.text}", page.language)


def language_of_text(text: str, declared: str = "") -> str | None:
    sample, code = _sample(text), code_of(declared)
    if not any(map(str.isalpha, sample)):
        return code
    odds = _odds(sample)
    if code == "ja" and len(sample) < _SAMPLE:  # A Japanese title may have nothing but Chinese characters.
        odds["ja"] += odds["zh"]
    if code:
        odds[code] *= _ODDS_IF_DECLARED
    best = max(odds, key=odds.__getitem__)
    return best if odds[best] > _LEAST_SHARE * sum(odds.values()) else code


def likeliest_languages(text: str) -> list[str]:
    odds = _odds(_sample(text))
    return sorted(odds, key=odds.__getitem__, reverse=True)


def _odds(sample: str) -> dict[str, float]:
    with _LOADING:
        identifier = _identifier()
    ranked = identifier.rank(unicodedata.normalize("NFKC", sample).lower())
    # The library also knows dialects, which have no code of two letters.
    odds = {code: likelihood for code, likelihood in ranked if code in NAMES}
    odds[ENGLISH] *= _ODDS_OF_ENGLISH
    for code in _RARE:
        odds[code] *= _ODDS_IF_RARE
    return odds


def _sample(text: str) -> str:
    if len(text) <= _PLACES * _SAMPLE:
        return text
    step = len(text) // _PLACES
    starts = range((step - _SAMPLE) // 2, step * _PLACES, step)
    # The library's time goes by bytes, and a script that needs more of them says more with each character.
    pieces = (text[start : start + _SAMPLE].encode(errors="ignore")[:_SAMPLE_BYTES] for start in starts)
    return b" ".join(pieces).decode(errors="ignore")


@cache
def _identifier() -> Any:
    from classifier.languages.identifier import load_identifier

    return load_identifier()
