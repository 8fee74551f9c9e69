"""What a page's markup and links say of its kind. A few links stand for all, which keeps this cheap."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from selectolax.lexbor import LexborNode

from classifier.html.linked_data import Item, types_of
from classifier.page import Page

_T = TypeVar("_T")

_SAMPLE = 12
_NAMED_SAMPLE = 5
_ANCESTORS = 4
_MAX_ITEMS = 30
_MAX_TYPES = 8
# Sizes are in characters.
_KEY = 24
_HEADLINE = 25

_PROFILE = re.compile(
    r"(?:/|^)(?:u|users?|members?|profiles?|people|memberlist|reply|quote|login)(?:[/.?]|$)"
)
# Sites in every language name their classes in English.
_CLASS_WORDS = re.compile(
    r"product|price|cart|collection|categor|archive|search|result|card|grid|tile|teaser|list|pagina|filter"
    r"|post|single|article|entry|blog|story|author|forum|thread|topic|message|comment|repl|user|question"
    r"|docs?\b|toc|reference|markdown|code|service|hero|cta|feature|home|page-id|gallery|review|title"
)
_GENERATORS = re.compile(
    r"discourse|bulletin|mybb|sphinx|docutils|docbook|mkdocs|docusaurus|vitepress|gitbook|doxygen|javadoc"
    r"|rustdoc|texinfo|mediawiki|woocommerce|wordpress|ghost"
)
_TAGS = frozenset(("h2", "h3", "h4", "li", "td", "dt", "p", "pre", "article", "code"))


class LinkCounts(NamedTuple):
    """Of the links in a page's content. All but `total` count links in the sample."""

    total: int = 0
    sampled: int = 0
    away: int = 0
    """They lead to another page."""
    named: int = 0
    distinct: int = 0
    long: int = 0
    alone: int = 0
    """The anchor is a whole paragraph."""
    leading: int = 0
    ending: int = 0
    headings: int = 0
    profiles: int = 0
    """They lead to a person, as in a discussion."""


def read_cues(
    body: LexborNode | None,
    anchors: Sequence[LexborNode],
    items: Sequence[Item],
    meta: Mapping[str, str],
    text: str,
    headings: Sequence[str],
) -> str:
    """The value of `Page.cues`: the link counts, and then words."""
    sample = _spread(anchors, _SAMPLE)
    links = [(node.attrs.get("href") or "", " ".join(node.text()[:500].split())) for node in sample]
    counts = _count(len(anchors), links, text, headings)
    types = dict.fromkeys(name.lower() for item in items[:_MAX_ITEMS] for name in types_of(item))
    words = {f"ld:{name[:30]}" for name in list(types)[:_MAX_TYPES] if name.isascii() and name.isalpha()}
    words.update(f"og:{name}" for name in re.findall("[a-z]{4,12}", meta.get("og:type", "")[:30].lower()))
    words.update(f"by:{name}" for name in _GENERATORS.findall(meta.get("generator", "")[:100].lower()))
    if "product:price:amount" in meta or "og:price:amount" in meta:
        words.add("og:price")
    if body is not None:
        words.update(f"b:{word}" for word in _CLASS_WORDS.findall(_names(body)))
    words.update(_words_around(_spread(sample, _NAMED_SAMPLE)))
    return " ".join([",".join(map(str, counts)), *sorted(words)])


def cues_of(page: Page) -> tuple[LinkCounts, list[str]]:
    """A page of the first release, or one that was never HTML, has its links counted now."""
    if page.cues:
        counts, *words = page.cues.split()
        return LinkCounts(*map(int, counts.split(","))), words
    entries = [link for link in page.links if not link.in_menu] if page.link_share else []
    links = [(link.url, link.anchor) for link in _spread(entries, _SAMPLE)]
    return _count(len(entries), links, page.text, page.headings), []


def _count(total: int, links: Sequence[tuple[str, str]], text: str, headings: Sequence[str]) -> LinkCounts:
    away = [(url, anchor) for url, anchor in links if url and not url.startswith(("#", "javascript:"))]
    named = [anchor for _, anchor in away if anchor]
    if not named:
        return LinkCounts(total, len(links), len(away))
    text = f"\n{text[:20_000]}\n"
    leading = [anchor for anchor in named if f"\n{anchor[:_KEY]}" in text]
    return LinkCounts(
        total=total,
        sampled=len(links),
        away=len(away),
        named=len(named),
        distinct=len(set(named)),
        long=sum(len(anchor) >= _HEADLINE for anchor in named),
        alone=sum(f"\n{anchor}\n" in text for anchor in leading),
        leading=len(leading),
        ending=sum(f"{anchor[-_KEY:]}\n" in text for anchor in named),
        headings=sum(anchor in headings for anchor in named),
        profiles=sum(_PROFILE.search(url[:200]) is not None for url, _ in away),
    )


def _words_around(links: Sequence[LexborNode]) -> set[str]:
    words, names = set(), []
    for link in links:
        node: LexborNode | None = link
        for _ in range(_ANCESTORS):
            if node is None or (tag := node.tag) in ("body", "html"):
                break
            if tag in _TAGS:
                words.add(f"in:{tag}")
            names.append(_names(node))
            node = node.parent
    return words | {f"c:{word}" for word in _CLASS_WORDS.findall(" ".join(set(names)))}


def _names(node: LexborNode) -> str:
    return (node.attrs.get("class") or "")[:160].lower()


def _spread(values: Sequence[_T], most: int) -> Sequence[_T]:
    if len(values) <= most:
        return values
    # Steps of the golden ratio never fall in with a pattern, such as an image link before each headline.
    return [values[int((number + number * 0.618 % 1) * len(values) / most)] for number in range(most)]
