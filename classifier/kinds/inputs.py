"""What the model of kinds sees of a page: measures that hold in any language, and words."""

import re
from bisect import bisect_left
from math import log1p
from typing import NamedTuple

from classifier.kinds.cues import LinkCounts
from classifier.page import Page

# Sizes are in characters.
_OPENING, _ENDING = 2400, 800
_PARAGRAPH_SIZES = (25, 60, 120, 300, 600)
_RUNNING_TEXT = 120
_MAX_PARAGRAPHS = 600
# Scripts that have no spaces say as much in fewer characters.
_DENSE_SCRIPT = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]{4}")
_DENSITY = 2.5
_MARKS = {
    "prices": "$€£¥₹₽",
    "stops": ".。",
    "commas": ",，、",
    "questions": "?？",
    "colons": ":",
    "code": "_={",
    "brackets": "(",
    "ellipses": "…",
    "ones": "1",
}
_URL_WORD = re.compile(r"[a-z]{1,14}|\d+")


class Inputs(NamedTuple):
    measures: dict[str, float]
    words: dict[str, set[str]]
    """By where they stand: in the text, the title, the URL or the markup."""


def inputs_of(page: Page, links: LinkCounts, cues: list[str]) -> Inputs:
    text = page.text
    sample = text if len(text) <= _OPENING + _ENDING else f"{text[:_OPENING]} {text[-_ENDING:]}"
    scale = _DENSITY if _DENSE_SCRIPT.search(sample[:300]) else 1.0
    host, _, path = page.url[:300].lower().partition("//")[2].partition("/")
    measures = {
        **_text_measures(page, scale),
        **_link_measures(links, scale * len(text)),
        **_url_measures(host, path),
        **{
            name: log1p(1000 * sum(map(sample.count, marks)) / (len(sample) + 200))
            for name, marks in _MARKS.items()
        },
        "years": log1p(sample.count(" 20")),
        "has_cues": bool(page.cues),
        "has_date": bool(page.published_at),
        "has_author": bool(page.author),
        "has_description": bool(page.description),
        "has_scripts": page.has_scripts,
    }
    url_words = {str(len(word)) if word.isdigit() else word for word in _URL_WORD.findall(path[:80])}
    words = {
        "text": set(sample.lower().split()),
        "title": set(page.title[:150].lower().split()),
        "url": {*url_words, f"{host.partition('.')[0]}."} if host else url_words,
        "markup": set(cues),
    }
    return Inputs(measures, words)


def _text_measures(page: Page, scale: float) -> dict[str, float]:
    paragraphs = page.text.split("\n\n", _MAX_PARAGRAPHS)[:_MAX_PARAGRAPHS]
    in_order = list(map(len, paragraphs))
    lengths, count, size = sorted(in_order), len(paragraphs), scale * len(page.text)
    total = sum(lengths) + 1
    running = sum(lengths[bisect_left(lengths, _RUNNING_TEXT / scale) :])
    headings = page.headings
    return {
        "size": log1p(size),
        "prose": log1p(size * (1 - page.link_share)),
        "anchors": log1p(size * page.link_share),
        "link_share": page.link_share,
        "link_share_root": page.link_share**0.5,
        "paragraphs": log1p(count),
        "running_text": log1p(scale * running),
        "longest": log1p(scale * lengths[-1]),
        "third_longest": log1p(scale * lengths[max(count - 3, 0)]),
        "median": log1p(scale * lengths[count // 2]),
        "opening": log1p(scale * sum(in_order[:3])),
        "first_half": sum(in_order[: count // 2]) / total,
        "repeats": 1 - len(set(paragraphs)) / count,
        **{
            f"in_paragraphs_over_{least}": sum(lengths[bisect_left(lengths, least / scale) :]) / total
            for least in _PARAGRAPH_SIZES
        },
        "headings": log1p(len(headings)),
        "heading_length": log1p(scale * sum(map(len, headings)) / (len(headings) or 1)),
        "emphasis": min(len(page.emphasis) / total, 1),
        "title_length": log1p(scale * len(page.title)),
    }


def _link_measures(links: LinkCounts, size: float) -> dict[str, float]:
    sampled = links.sampled or 1
    entries = links.total * max(links.leading, links.ending) / sampled
    return {
        "links": log1p(links.total),
        "entries": log1p(entries),
        "headlines": log1p(links.total * links.headings / sampled),
        "size_of_an_entry": log1p(size / (entries + 1)),
        **{
            f"links_{name}": count / sampled for name, count in zip(links._fields[2:], links[2:], strict=True)
        },
    }


def _url_measures(host: str, path: str) -> dict[str, float]:
    path, _, query = path.partition("?")
    name = path.rstrip("/").rpartition("/")[2]
    return {
        "is_home": bool(host and not path and not query),
        "url_depth": min(path.rstrip("/").count("/"), 4),
        "url_words": log1p(name.count("-")),
        "url_digits": log1p(sum(map(str.isdigit, name))),
        "url_has_query": bool(query),
    }
