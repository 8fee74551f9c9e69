"""What a crawl needs of a listing: its next page, and the URLs that look like one."""

import re

from classifier.kinds.decision import kind_of
from classifier.page import Link, Page

# In characters.
_BARE_PROSE = 300
_FOLDER_URL = re.compile(r"/(?:index\.\w+)?$")
_HUB_WORDS = 2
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


def is_bare_listing(page: Page) -> bool:
    """A listing with no teasers, whose few words say little of what it leads to."""
    return len(page.text) * (1 - page.link_share) < _BARE_PROSE and kind_of(page) == "listing"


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
