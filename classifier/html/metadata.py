"""When a page was published, and by whom: from its JSON-LD, its meta tags and its byline, in that order."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from classifier.html.bylines import Byline, path_of
from classifier.html.dates import YEAR, parse_date
from classifier.html.linked_data import Item, is_page_type, text_of, types_of, values_of

# Sizes are in characters.
_NAME_LENGTH = 100
_AUTHORS_LENGTH = 300
_MAX_ITEMS = 200

_DATE_TAGS = (
    *("article:published_time", "og:article:published_time", "og:published_time", "article:published"),
    *("citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued", "parsely-pub-date"),
    *("datepublished", "pubdate", "publishdate", "publish-date", "publish_date", "og:publish_date"),
    *("publication_date", "published_time", "dcterms.created", "dc.date.created", "sailthru.date"),
    *("dcterms.date", "dc.date", "date"),
)
_AUTHOR_TAGS = (
    *("author", "article:author", "citation_author", "dcterms.creator", "dc.creator", "parsely-author"),
    *("sailthru.author", "byl"),
)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufeff\ufffd-\uffff]")
_LEAD_IN = re.compile(r"^(?:(?:written |posted )?by\b:?|author:|von |par |por )\s*", re.IGNORECASE)
_ADDRESS = r"[^\s@<(]+@[^\s@]+\.\w+"
_ADDRESS_AFTER_NAME = re.compile(rf"(?<=\w),? [(<]?{_ADDRESS}[)>]?$")
_AFTER_NAME = re.compile(r" [|·•–—-](?: |$)| on (?=\w+ \d|\d)")
_NO_NAME = re.compile(
    rf"//|^/|^#|^www\.|^(?:mailto|urn):|\.\w+/|^\S+\.(?:com|org|net)$|{_ADDRESS}|[<>{{}}]"
    r"|^(?:admin(?:istrator)?|authors?|anonymous|unknown|undefined|null|none|n/a|user|\[object object\])$",
    re.IGNORECASE,
)


class Metadata(NamedTuple):
    published_at: str = ""
    author: str = ""


def read_metadata(
    tree: LexborHTMLParser, items: Sequence[Item], meta: Mapping[str, str], title: str, urls: Iterable[str]
) -> Metadata:
    """`meta` has the meta tags by their names in lower case, and `urls` are the page's own."""
    items = items[:_MAX_ITEMS]
    paths = frozenset(filter(None, map(path_of, urls)))
    own = _own_items(items, title, paths, has_url=any(urls))
    stated = chain(
        (text_of(item, "datePublished", "datePosted", "dateCreated") for item in own),
        map(meta.get, _DATE_TAGS),
    )
    day = next(filter(None, map(parse_date, filter(None, stated))), "")
    authors = (_authors(item, items) for item in own)
    author = next(filter(None, authors), "") or _first_name(map(meta.get, _AUTHOR_TAGS))
    if day and author:
        return Metadata(day, author)
    byline = Byline(tree, title, paths)
    return Metadata(day or byline.date(), author or _first_name(byline.authors()))


def clean_name(text: str) -> str:
    """An author's name that is fit to store, or an empty string if the text is none."""
    if len(text) > 10 * _NAME_LENGTH:
        return ""
    name = " ".join(_UNPRINTABLE.sub(" ", html.unescape(text)).split())
    name = _AFTER_NAME.split(_LEAD_IN.sub("", name))[0]
    name = _ADDRESS_AFTER_NAME.sub("", name).strip(" ,;:")
    if len(name) > _NAME_LENGTH or not any(map(str.isalpha, name)) or _NO_NAME.search(name):
        return ""
    return "" if YEAR.search(name) and parse_date(name) else name


def _first_name(texts: Iterable[str | None]) -> str:
    return next(filter(None, map(clean_name, filter(None, texts))), "")


def _own_items(items: Sequence[Item], title: str, paths: frozenset[str], has_url: bool) -> list[Item]:
    """Those that describe this page and no teaser on it. An article comes before the page that holds it."""
    pages: list[Item] = []
    works: list[Item] = []
    title = title.casefold()
    for item in items:
        if types := list(filter(is_page_type, types_of(item))):
            (pages if all(name.endswith("Page") for name in types) else works).append(item)

    def headline(item: Item) -> str:
        return html.unescape(text_of(item, "headline", "name")[:_AUTHORS_LENGTH]).casefold().strip()

    def is_this_page(item: Item) -> bool:
        is_titled = bool(headline(item)) and headline(item)[:40] in title
        return is_titled or any(path_of(url).partition("?")[0] in bare_paths for url in _urls(item))

    bare_paths = {path.partition("?")[0] for path in paths} or {""}
    sure = list(filter(is_this_page, works))
    if not sure and len(set(map(headline, works))) == 1:
        sure = [item for item in works if not (has_url and any(map(path_of, _urls(item))))]
    return sure + pages


def _urls(item: Item) -> Iterator[str]:
    for value in (*values_of(item, "url"), *values_of(item, "mainEntityOfPage")):
        if url := text_of(value, "@id", "url") if isinstance(value, dict) else value:
            yield url if isinstance(url, str) else ""


def _authors(item: Item, items: Sequence[Item]) -> str:
    names: list[str] = []
    for author in values_of(item, "author") or values_of(item, "creator"):
        if isinstance(author, dict):
            # In a graph, an author is a reference to another item.
            key = text_of(author, "@id")
            same = (other for other in items if key and other.get("@id") == key)
            author = next(filter(None, (text_of(each, "name") for each in (author, *same))), "")
        name = clean_name(author) if isinstance(author, str) else ""
        if name and name not in names and len(", ".join([*names, name])) <= _AUTHORS_LENGTH:
            names.append(name)
    return ", ".join(names)
