"""From the matches of a language's words to its glossary."""

import gzip
from collections.abc import Mapping, Sequence
from importlib.metadata import distribution

import numpy as np

from classifier.languages.glossary import Glossary
from classifier.languages.spelling import JOINT, key_of_word
from classifier.training.vocabulary import STOP_WORDS
from tools.build_glossaries.matching import Matches
from tools.build_glossaries.words import strays

_GLOSSES = 3
_COMMONEST = 80
# The cosines at which a match is no better than chance, and at which it is as good as certain.
_CHANCE, _CERTAIN = 0.2, 0.75
_FAIR = 0.55
_SHARPNESS = 7.0
_LEAST_SHARE = 0.15


def glossary_from(language: str, words: Sequence[str], matches: Matches, english: Sequence[str]) -> Glossary:
    """`words` are the commonest first."""
    is_stray = np.isin(english, list(strays()))[matches.english]
    best = is_stray.argsort(kind="stable")[:, :_GLOSSES]
    glosses, cosines, margins = (np.take_along_axis(each, best, 1) for each in matches)
    shares = np.exp(_SHARPNESS * (np.minimum(margins - margins[:, :1], 0)))
    shares *= np.interp(cosines[:, :1], (_CHANCE, _CERTAIN), (0, 1)) / np.linalg.norm(shares, axis=1)[:, None]
    shares[shares < _LEAST_SHARE] = 0
    are_stop_words = np.array([english[row] in STOP_WORDS for row in glosses[:, 0]]) & (cosines[:, 0] > _FAIR)
    are_stop_words[:_COMMONEST] = True
    if language == "ja":  # Endings and particles, which the list has as words of their own.
        are_stop_words |= [
            len(word) <= 3 and max(word) <= "\u309f" and min(word) >= "\u3040" for word in words
        ]
    variants = _variants(language)
    keys = [key_of_word(word).translate(variants).replace(" ", JOINT) for word in words]
    # Of two spellings with one key, the commoner stays.
    row_of = dict(reversed(list(zip(keys, range(len(keys)), strict=True))))
    kept = sorted(key for key in row_of if key)
    rows = [row_of[key] for key in kept]
    return Glossary(language, kept, glosses[rows], shares[rows], are_stop_words[rows], variants)


def _variants(language: str) -> Mapping[int, str]:
    """wordfreq lists Chinese in simplified characters, and Serbian in Latin letters."""
    if language == "zh":
        import msgpack

        with gzip.open(
            str(distribution("wordfreq").locate_file("wordfreq/data/_chinese_mapping.msgpack.gz"))
        ) as file:
            return {
                code: plain
                for code, plain in msgpack.load(file, strict_map_key=False).items()
                if code > 0x3400
            }
    if language == "sr":
        from wordfreq.transliterate import SR_LATN_TABLE

        return {code: plain for code, plain in SR_LATN_TABLE.items() if chr(code).islower()}
    return {}
