"""Tells a listing, which is there to lead to other pages, from a page that has something to say itself."""

import re
from collections.abc import Sequence

from classifier.page import Link, Page

# Sizes are in characters.
_TEASER = 600
_OWN_PROSE = 1200
_ANCHOR_START = 12
_FEWEST_ENTRIES = 3
_LISTING_URL = re.compile(
    r"/(?:tags?|categor(?:y|ies)|topics?|authors?|archives?|sections?)(?:/|$)|/page/\d|[?&](?:paged?|tag)=",
    re.IGNORECASE,
)
_NAVIGATION_URL = re.compile(
    r"/(?:tags?|tagged|authors?|keywords?|labels?)/|[?&]tag="
    r"|/(?:(?:gen|book|site|py-mod|a-?z-?)index|site-?map|a-(?:to-)?z)(?![a-z])",
    re.IGNORECASE,
)


def looks_like_navigation(url: str) -> bool:
    """Tag pages and indexes have anchors that name the topic, and mostly list what is known already."""
    return _NAVIGATION_URL.search(url, len("https://")) is not None


def entries_of(page: Page) -> list[Link]:
    return [link for link in page.links if not link.in_menu]


def is_listing(page: Page) -> bool:
    """Nearly all of its main text is links, or teasers that stand between links."""
    anchors = [link.anchor for link in entries_of(page) if link.anchor]
    fewest = 1 if _LISTING_URL.search(page.url) else _FEWEST_ENTRIES
    if len(anchors) < fewest or not page.text:
        return False
    size = len(page.text)
    if page.link_share >= 0.5 and size * (1 - page.link_share) < _OWN_PROSE:
        return True
    introduction, *gaps = _gaps_between_entries(page.text, anchors)
    prose = introduction + sum(gap for gap in gaps if gap > _TEASER)
    return len(gaps) >= fewest and prose < 0.3 * size and (prose < _OWN_PROSE or prose < 0.05 * size)


def is_bare_listing(page: Page) -> bool:
    """A listing with no teasers, whose few words say little of what it leads to."""
    return len(page.text) * (1 - page.link_share) < _TEASER / 2 and is_listing(page)


def _gaps_between_entries(text: str, anchors: Sequence[str]) -> list[int]:
    """The size of the text before, between and after the paragraphs that a link makes up or leads."""
    whole = set(anchors)
    starts = {anchor[:_ANCHOR_START] for anchor in anchors if len(anchor) >= _ANCHOR_START}
    gaps = [0]
    for paragraph in text.split("\n\n"):
        if paragraph in whole or (len(paragraph) <= _TEASER and paragraph[:_ANCHOR_START] in starts):
            gaps.append(0)
        else:
            gaps[-1] += len(paragraph)
    return gaps
