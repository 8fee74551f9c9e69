"""The languages that can be told apart, by their ISO 639-1 codes and their English names."""

import re
from collections.abc import Sequence

from classifier.errors import InputError

_LISTING = """
af Afrikaans, am Amharic, an Aragonese, ar Arabic, as Assamese, az Azerbaijani, ba Bashkir, be Belarusian,
bg Bulgarian, bn Bengali, br Breton, bs Bosnian, ca Catalan, cs Czech, cy Welsh, da Danish, de German,
dz Dzongkha, el Greek, en English, eo Esperanto, es Spanish, et Estonian, eu Basque, fa Persian, fi Finnish,
fo Faroese, fr French, fy Frisian, ga Irish, gd Gaelic, gl Galician, gu Gujarati, ha Hausa, he Hebrew,
hi Hindi, hr Croatian, ht Haitian, hu Hungarian, hy Armenian, id Indonesian, ig Igbo, is Icelandic,
it Italian, ja Japanese, jv Javanese, ka Georgian, kk Kazakh, km Khmer, kn Kannada, ko Korean, ku Kurdish,
ky Kyrgyz, la Latin, lb Luxembourgish, lg Ganda, ln Lingala, lo Lao, lt Lithuanian, lv Latvian, mg Malagasy,
mk Macedonian, ml Malayalam, mn Mongolian, mr Marathi, ms Malay, mt Maltese, my Burmese, ne Nepali,
nl Dutch, nn Nynorsk, no Norwegian, oc Occitan, om Oromo, or Odia, pa Punjabi, pl Polish, ps Pashto,
pt Portuguese, qu Quechua, ro Romanian, ru Russian, rw Kinyarwanda, sa Sanskrit, se Sami, si Sinhala,
sk Slovak, sl Slovenian, sn Shona, so Somali, sq Albanian, sr Serbian, st Sotho, sv Swedish, sw Swahili,
ta Tamil, te Telugu, tg Tajik, th Thai, tk Turkmen, tl Tagalog, tr Turkish, tt Tatar, ug Uyghur,
uk Ukrainian, ur Urdu, uz Uzbek, vi Vietnamese, vo Volapük, wa Walloon, xh Xhosa, yo Yoruba, zh Chinese,
zu Zulu
"""
NAMES = dict(entry.split() for entry in _LISTING.split(","))
_CODES = {name.lower(): code for code, name in NAMES.items()} | {code: code for code in NAMES}
# Codes that were replaced or split, and that pages and people still use.
_CODES |= {"nb": "no", "iw": "he", "in": "id", "fil": "tl", "filipino": "tl", "farsi": "fa"}
# Model files of format 1 name a language by a list of common words, which its close kin matched too.
_KIN_IN_FIRST_FORMAT = {
    "Arabic": "ar fa ur ps ug ku",
    "Bulgarian": "bg mk sr",
    "Croatian": "hr bs sr sl",
    "Czech or Slovak": "cs sk sl",
    "Danish or Norwegian": "da no nn",
    "Dutch": "nl af fy",
    "Finnish": "fi et",
    "Indonesian or Malay": "id ms jv",
    "Persian": "fa ur ps",
    "Portuguese": "pt gl",
    "Spanish": "es gl an",
    "Ukrainian": "uk be",
}


def code_of(tag: str) -> str | None:
    """For a code, an English name, or a tag such as `pt-BR`."""
    return _CODES.get(re.split("[-_]", tag.strip().lower(), maxsplit=1)[0])


def parse_languages(text: str) -> tuple[str, ...]:
    """The codes of the languages that a user lists, with commas or spaces between."""
    tags = re.findall(r"[^\s,;]+", text)
    if unknown := [tag for tag in tags or [text] if not code_of(tag)]:
        raise InputError(
            f"Unknown language {unknown[0]!r}. Give its ISO 639-1 code or English name, as in de or German."
        )
    return tuple(dict.fromkeys(filter(None, map(code_of, tags))))


def language_codes(lists: Sequence[str]) -> tuple[str, ...]:
    """The word `any`, or no word, lifts the limit."""
    limits = [text for text in lists if text.strip().lower() not in ("", "any")]
    codes = {code for text in limits for code in parse_languages(text)}
    if codes and len(limits) < len(lists):
        raise InputError("language takes either some languages or `any`, and not both.")
    return tuple(sorted(codes))


def codes_of_first_format(names: Sequence[str]) -> list[str]:
    """Where it could tell no language, such a file names a script. Then nothing is ruled out."""
    listed = [None if name == "Latin" else _KIN_IN_FIRST_FORMAT.get(name) or code_of(name) for name in names]
    return sorted(set(" ".join(filter(None, listed)).split())) if all(listed) else []
