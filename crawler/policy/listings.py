"""Tells a listing, which is there to lead to other pages, from a page that has something to say itself."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from classifier.fallback import is_bare
from classifier.page import Link, Page

# Sizes are in characters.
_TEASER = 600
_OWN_PROSE = 1200
_RUNNING_TEXT = 120
_ANCHOR_START = 4
_AFTER_A_HEADWORD = re.compile(r"\s*(?:$|[:|·–—(]|- )")
_FEWEST_ENTRIES = 3
_FEW_ENTRIES = 6
_SENTENCES = 100
_LISTING_URL = re.compile(
    r"/(?:tags?|categor(?:y|ies)|topics?|authors?|archives?|sections?)(?:/|$)|/page/\d|[?&](?:paged?|tag)=",
    re.IGNORECASE,
)
# In a discussion, these stand between the posts as headlines do between teasers.
_AUTHOR_OR_ACTION = re.compile(
    r"/(?:u|users?|members?|profiles?|people|memberlist|reply|quote|login)(?:[/.?]|$)", re.IGNORECASE
)
_FOLDER_URL = re.compile(r"/(?:index\.\w+)?$")
_HUB_WORDS = 2
_HOME_URL = re.compile(r"https?://[^/]+/(?:index\.\w+)?")
_INDEX_HEADING = re.compile(r"\b(?:index|contents|site ?map)\W*$", re.IGNORECASE)
_NAVIGATION_URL = re.compile(
    r"/(?:tags?|tagged|authors?|keywords?|labels?)/|[?&]tag="
    r"|/(?:(?:site|a-?z-?)index|site-?map|a-(?:to-)?z)(?![a-z])",
    re.IGNORECASE,
)
_NEXT = re.compile(
    r"\W*(?:(?:next|older|earlier|(?:load|show) more|more(?= \w))(?: (?:page|posts|entries|stories|articles"
    r"|results|news|\d+))?|weiter|nächste(?: seite)?|ältere \w+|(?:page )?suivante?|siguiente|próxim[ao]"
    r"|successiv[ao]|volgende|następna|nästa|далее|следующая|次へ|次のページ|下一页|下一頁|다음)\W*|[>›»→]",
    re.IGNORECASE,
)
_PAGE_NUMBER = re.compile(r"(?:[/?&_-](?:page|paged|pg|seite|pagina)[/=_-]?)(\d{1,6})(?!\d)", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"(?<=/)\d+$")
_ENDING = re.compile(r"(?:/index)?\.\w{3,4}$|[/?&]+$")


def looks_like_navigation(url: str) -> bool:
    """Tag pages and indexes have anchors that name the topic, and mostly list what is known already."""
    return _NAVIGATION_URL.search(url, len("https://")) is not None


def looks_like_hub(url: str, anchor: str) -> bool:
    """A section's front page is a folder, or has a name of a word or two and no number in its URL."""
    if _FOLDER_URL.search(url):
        return True
    name = url.rpartition("/")[2]
    return 0 < len(anchor.split()) <= _HUB_WORDS and not any(map(str.isdigit, name)) and "?" not in name


def entries_of(page: Page) -> list[Link]:
    """A page that is only a menu lists what its menu does."""
    entries = [link for link in page.links if not link.in_menu]
    # Elsewhere than on a home page, a heading over the site's menu is an empty page.
    is_menu = not page.text or (is_bare(page) and _HOME_URL.fullmatch(page.url))
    return list(page.links) if not entries and is_menu else entries


def is_listing(page: Page) -> bool:
    """Nearly all of its main text is links, or teasers that stand between links."""
    entries = [link for link in entries_of(page) if link.anchor]
    fewest = 1 if _LISTING_URL.search(page.url) else 2 if page.link_share >= 0.7 else _FEWEST_ENTRIES
    if len(entries) < fewest:
        return False
    if all(link.in_menu for link in entries):
        return True
    if not page.text:
        return False
    size, paragraphs = len(page.text), page.text.split("\n\n")
    lengths = list(map(len, paragraphs))
    running = sum(length for length in lengths if length >= _RUNNING_TEXT)
    if _is_short_article(paragraphs, entries):
        return False
    if _is_mostly_links(page, min(running, size * (1 - page.link_share))):
        return True
    if sum(length for length in lengths if length > _TEASER) > 0.3 * size or size > 3 * _TEASER * len(
        entries
    ):
        return False
    introduction, *gaps = _gaps_between_entries(paragraphs, entries)
    prose = introduction + sum(gap for gap in gaps if gap > _TEASER)
    return len(gaps) >= fewest and prose < 0.3 * size and (prose < _OWN_PROSE or prose < size / 6)


def is_bare_listing(page: Page) -> bool:
    """A listing with no teasers, whose few words say little of what it leads to."""
    return len(page.text) * (1 - page.link_share) < _TEASER / 2 and is_listing(page)


def _is_short_article(paragraphs: Sequence[str], entries: Sequence[Link]) -> bool:
    """It says something of its own, and then offers a few links and nothing more, as under "See also"."""
    anchors = {link.anchor for link in entries}
    own = list(takewhile(lambda paragraph: paragraph not in anchors, paragraphs))
    has_prose = sum(map(len, own[1:])) >= _SENTENCES
    rest = paragraphs[len(own) :]
    return len(entries) <= _FEW_ENTRIES and has_prose and bool(rest) and anchors.issuperset(rest)


def _is_mostly_links(page: Page, prose: float) -> bool:
    """The larger the share of its links, the longer an introduction it may have."""
    size, share = len(page.text), page.link_share
    if share >= 0.45 and prose < max(5 * _OWN_PROSE * share**3, size / 6):
        return True
    says_so = looks_like_navigation(page.url) or any(map(_INDEX_HEADING.search, page.headings[:1]))
    return says_so and share >= 0.15 and prose < size / 4


def _gaps_between_entries(paragraphs: Sequence[str], entries: Sequence[Link]) -> list[int]:
    """The size of the text before, between and after the paragraphs that a link makes up, leads or ends."""
    unplaced = Counter(
        link.anchor
        for link in entries
        # A date or a count is no headline.
        if 2 * sum(map(str.isalpha, link.anchor)) > len(link.anchor)
        and not _AUTHOR_OR_ACTION.search(link.url)
    )
    by_start: dict[str, list[str]] = {}
    for anchor in unplaced:
        by_start.setdefault(anchor[:_ANCHOR_START], []).append(anchor)
    read_more = [anchor for anchor, count in unplaced.most_common(1) if count >= _FEWEST_ENTRIES]
    gaps = [0]
    for paragraph in paragraphs:
        found = [
            anchor for anchor in by_start.get(paragraph[:_ANCHOR_START], ()) if _leads(anchor, paragraph)
        ]
        found += filter(paragraph.endswith, read_more)
        if len(paragraph) <= _TEASER and (placed := next(filter(unplaced.__getitem__, found), None)):
            unplaced[placed] -= 1
            gaps.append(0)
        else:
            gaps[-1] += len(paragraph)
    return gaps


def _leads(anchor: str, paragraph: str) -> bool:
    """As a headline or a headword does, and not as the subject of a sentence."""
    is_headline = anchor.count(" ") >= 3
    return paragraph.startswith(anchor) and (
        is_headline or bool(_AFTER_A_HEADWORD.match(paragraph, len(anchor)))
    )


def next_pages(page: Page) -> list[Link]:
    """The links to a listing's next page, by their anchors or by the number in their URLs."""
    stem, number = _place(page.url)
    path = stem.partition("?")[0]
    onward = [
        link
        for link in page.links
        if _NEXT.fullmatch(link.anchor)
        or (link.url.startswith(path) and _place(link.url) == (stem, number + 1))
    ]
    return onward or _by_number(page, path)


def _by_number(page: Page, path: str) -> list[Link]:
    """In a row of page numbers, this page's own is the one that is missing."""
    numbered = {
        int(link.anchor): link
        for link in page.links
        if len(link.anchor) <= 4
        and link.anchor.isdecimal()
        and link.url.startswith(_LAST_NUMBER.sub("", path))
    }
    after_gaps = [number for number in sorted(numbered) if number > 1 and number - 1 not in numbered]
    after_one = [number for number in after_gaps if number - 2 in numbered]
    return [numbered[number] for number in (after_one or after_gaps)[:1]]


def _place(url: str) -> tuple[str, int]:
    """The URL of a listing without its page number, and that number."""
    found = _PAGE_NUMBER.search(url, url.find("/", len("https://")))
    if found is None:
        return _ENDING.sub("", url), 1
    rest = url[found.end() :]
    if found[0][0] == "?" and rest[:1] == "&":
        rest = "?" + rest[1:]
    return _ENDING.sub("", url[: found.start()] + rest), int(found[1])
