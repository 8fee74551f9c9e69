"""Which links seem to lead to a crawl's `--language`, and which away from it, before they are requested."""

import re
from functools import lru_cache

from classifier.languages.detection import language_of_text
from classifier.languages.names import code_of
from classifier.page import Link, Page
from classifier.urls import host_of, origin_of
from crawler.options import Plan

# What a sign adds to a link's log-odds. A switch has no words of the topic, and is mostly in a menu.
_SWITCH, _TOWARDS, _AWAY = 8.0, 1.0, -5.0
# A shorter anchor is too often misjudged.
_WORDS_TO_TELL = 3
_MOST_ANCHORS_READ = 300

_AMBIGUOUS = frozenset(["uk", "ca", "id", "my", "hr", "it", "be", "br", "se", "ms", "or", "ga"])

_TAG = r"([a-z]{2})(?:[-_](?:[a-z]{2}|han[st]))?"
_IN_HOST = re.compile(rf"{_TAG}\.[^.]+(?:\.|$)")
# As in /de/, /pt-br/, index.de.html and ?lang=de.
_IN_PATH = re.compile(
    rf"/{_TAG}(?=[/?]|$)|[./_]{_TAG}\.(?:html?|php|pdf)\b|[?&](?:lang|language|locale|hl)={_TAG}(?:&|$)"
)
_OWN_NAMES = """
ar العربية, bg български, bn বাংলা, ca català, cs čeština, cs česky, cy cymraeg, da dansk, de deutsch,
el ελληνικά, es español, es castellano, et eesti, eu euskara, fa فارسی, fi suomi, fi suomeksi, fr français,
ga gaeilge, gl galego, he עברית, hi हिन्दी, hi हिंदी, hr hrvatski, hu magyar, id bahasa indonesia,
is íslenska, it italiano, ja 日本語, ko 한국어, lt lietuvių, lv latviešu, ms bahasa melayu, nl nederlands,
no norsk, pl polski, pt português, ro română, ru русский, sk slovenčina, sl slovenščina, sr српски,
sr srpski, sv svenska, sw kiswahili, ta தமிழ், th ไทย, tr türkçe, uk українська, ur اردو, vi tiếng việt,
zh 中文, zh 简体中文, zh 繁體中文
"""
_CODES = {name: code for code, name in (entry.split(maxsplit=1) for entry in _OWN_NAMES.strip().split(","))}
_NAME = re.compile(r"\W*(?:(?:auf|en|in|em|på|po) )?(.+?)(?: \(.+\)| version)?")


def leanings_of(page: Page, language: str | None, plan: Plan, *, is_promising: bool) -> dict[str, float]:
    """What to add to the log-odds of a page's links, by their URLs.

    It is above 0 for a signpost: a link that seems to lead into a wanted language from outside.
    If the page `is_promising`, so is the same page in a wanted language.
    """
    if not plan.language:
        return {}
    wanted, own_tags = set(plan.language), _tags(page.url)
    is_there, is_elsewhere = language in wanted, not plan.wants_language(language)
    leanings = {}
    for place, link in enumerate(page.links):
        # A tag that the page has too says nothing, as sites leave pages under /de/ untranslated.
        tags = _tags(link.url) - own_tags
        if not is_there and _named_by(link.anchor) in wanted:
            leanings[link.url] = _SWITCH if is_promising else _TOWARDS
        elif not is_there and (
            tags & wanted
            or _new_country(page, link) in wanted
            or (place < _MOST_ANCHORS_READ and _written_in(link.anchor, language) in wanted)
        ):
            leanings[link.url] = _TOWARDS
        elif is_elsewhere or (_leads_away(tags, link.anchor) and not tags & wanted):
            leanings[link.url] = _AWAY
    return leanings


@lru_cache(1 << 12)
def _tags(url: str) -> frozenset[str]:
    """The languages that a URL names. Some are countries, so there may be several, as in /be/fr/."""
    found = [*_IN_PATH.finditer(url[len(origin_of(url)) :].lower()), _IN_HOST.match(host_of(url))]
    return frozenset(filter(None, (code_of(each[each.lastindex or 0]) for each in found if each)))


def _leads_away(tags: frozenset[str], anchor: str) -> bool:
    """Unless its anchor agrees, /uk/ is more often a country than Ukrainian, and /hr/ a department."""
    return bool(tags - _AMBIGUOUS) or _named_by(anchor) in tags


def _named_by(anchor: str) -> str | None:
    """As by "Deutsch", "auf Deutsch", "German" or "DE"."""
    found = _NAME.fullmatch(anchor.lower())
    name = found[1] if found else ""
    return _CODES.get(name) or (code_of(name) if name.isalpha() else None)


def _new_country(page: Page, link: Link) -> str | None:
    """The ending of the link's host, if the page has another. Many, such as .de, are a language's code."""
    own, ending = (host_of(url).rpartition(".")[2] for url in (page.url, link.url))
    return None if ending == own else ending


def _written_in(anchor: str, language: str | None) -> str | None:
    """In doubt, the language of its page."""
    # Scripts that put no spaces between words say much in a few characters.
    is_telling = len(anchor.split()) >= _WORDS_TO_TELL or (
        len(anchor) >= _WORDS_TO_TELL and not anchor.isascii()
    )
    return language_of_text(anchor, language or "") if is_telling else None
