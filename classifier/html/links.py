"""A page's links, with their anchor text and the words around them."""

import re
from collections.abc import Sequence
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from classifier.html.blocks import one_line
from classifier.page import FEED_ANCHOR, NEXT_ANCHOR, Link
from classifier.urls import Resolve, host_of, normalize_url

MAX_LINKS = 50_000
_ANCHOR_LENGTH = 200
_CONTEXT_LENGTH = 60
_MAX_WRAPPERS = 4
_PAGE_NUMBER = re.compile(r"(?:/(?:page|p))?(?:/\d{1,4})?/?(?:\?.*)?$")
_MOST_FEEDS = 3
_FEED_TYPE = re.compile(r"\s*application/(?:rss|atom|rdf)\+xml", re.IGNORECASE)
_OF_COMMENTS = re.compile(
    r"comments\b|comment feed|komment|commentaires|comentarios|коммент|コメント|评论", re.IGNORECASE
)


def read_links(
    tree: LexborHTMLParser,
    content_anchors: Sequence[LexborNode],
    resolve: Resolve,
    page_url: str,
    refresh: str,
) -> list[Link]:
    """Links that are not among `content_anchors` are menu links."""
    in_content = {node.mem_id for node in content_anchors}
    own_url = normalize_url(page_url)
    links: dict[str, Link] = {}
    if refresh and (target := resolve(refresh)) and target != own_url:
        links[target] = Link(target)
    anchors, next_page = _Anchors(tree), None
    feeds: list[str] = []
    resolved: dict[str, str | None] = {"": None}
    for node in tree.css("a, area, frame, iframe, link[rel~=next i], link[rel~=alternate i][type]"):
        attributes = node.attributes
        tag = node.tag
        href = (attributes.get("src" if tag in ("frame", "iframe") else "href") or "").partition("#")[0]
        url = resolved[href] if href in resolved else resolved.setdefault(href, resolve(href))
        if url is None or url == own_url:
            continue
        if tag == "link":
            if "next" in (attributes["rel"] or "").lower():
                next_page = url
            elif _FEED_TYPE.match(attributes["type"] or ""):
                title = attributes.get("title") or ""
                feeds += [] if _OF_COMMENTS.search(f"{title} {href}") else [url]
            continue
        if tag == "iframe" and not (own_url and _is_same_site(url, own_url)):
            continue
        in_menu = tag == "a" and node.mem_id not in in_content
        known = links.get(url)
        if known and known.anchor and not known.nofollow and (in_menu or not known.in_menu):
            continue
        nofollow = "rel" in attributes and "nofollow" in (attributes["rel"] or "").lower()
        anchor = (one_line(attributes.get("title") or "") if tag == "iframe" else anchors.text_of(node))[
            :_ANCHOR_LENGTH
        ]
        link = Link(url, anchor, "" if in_menu else _context(node), in_menu, nofollow)
        links[url] = _merged(known, link) if known else link
        if len(links) == MAX_LINKS:
            return list(links.values())
    links |= {url: Link(url, FEED_ANCHOR, in_menu=True) for url in feeds[:_MOST_FEEDS]}
    if next_page:
        known = links.get(next_page) or Link(next_page, in_menu=True)
        # The next chapter of a manual keeps its title. The next page of a list has none.
        has_title = known.anchor and _PAGE_NUMBER.sub("", next_page) != _PAGE_NUMBER.sub("", own_url or "")
        links[next_page] = known if has_title else known._replace(anchor=NEXT_ANCHOR)
    return list(links.values())


def _is_same_site(url: str, page_url: str) -> bool:
    """The frames of other sites are advertisements, maps and players."""
    return f".{host_of(url)}".endswith("." + host_of(page_url).removeprefix("www."))


def _merged(first: Link, second: Link) -> Link:
    is_better = (bool(second.anchor), first.in_menu) > (bool(first.anchor), second.in_menu)
    url, anchor, context, _, _ = second if is_better else first
    return Link(url, anchor, context, first.in_menu and second.in_menu, first.nofollow and second.nofollow)


class _Anchors:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree

    def text_of(self, link: LexborNode) -> str:
        if words := _only_text(link).split():
            return " ".join(words)
        # Reading all the text of each link within a link would take the square of their number.
        if link.mem_id in self._nested:
            return " ".join(link.text(deep=False).split())
        link.strip_tags(["style, script"])
        words = link.text().split()
        if not words:
            image = link.css_first("img") or link
            label = image.attrs.get("alt") or link.attrs.get("aria-label") or link.attrs.get("title")
            words = (label or "").split()
        return " ".join(words)

    @cached_property
    def _nested(self) -> set[int]:
        return {node.mem_id for node in self._tree.css("a a")}


def _only_text(link: LexborNode) -> str:
    """Most links hold one piece of text, bare or in a few wrappers, and need no selector to read."""
    node = link.first_child
    for _ in range(_MAX_WRAPPERS):
        if node is None or node.next is not None:
            break
        if (text := node.text_content) is not None:
            return text
        node = None if node.tag in ("a", "style", "script") else node.first_child
    return ""


def _context(node: LexborNode) -> str:
    before, after = _text_of(node.prev), _text_of(node.next)
    # A cut may fall inside a word, so the outermost word goes.
    left = before[-_CONTEXT_LENGTH:].split()[len(before) > _CONTEXT_LENGTH :]
    right = after[:_CONTEXT_LENGTH].split()
    return " ".join(left + (right[:-1] if len(after) > _CONTEXT_LENGTH else right))


def _text_of(node: LexborNode | None) -> str:
    return (node.text_content or "") if node is not None else ""
