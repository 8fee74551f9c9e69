"""A page's links, with their anchor text and the words around them."""

from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode

from classifier.page import Link
from classifier.urls import normalize_url, resolve_url

MAX_LINKS = 50_000
_ANCHOR_LENGTH = 200
_CONTEXT_LENGTH = 60


def read_links(
    tree: LexborHTMLParser, content_anchors: Sequence[LexborNode], base_url: str, page_url: str, refresh: str
) -> list[Link]:
    """Links that are not among `content_anchors` are menu links."""
    in_content = {node.mem_id for node in content_anchors}
    own_url = normalize_url(page_url)
    links: dict[str, Link] = {}
    if refresh and (target := resolve_url(base_url, refresh)) and target != own_url:
        links[target] = Link(target)
    # Reading all the text of each link within a link would take the square of their number.
    nested = {node.mem_id for node in tree.css("a a")}
    resolved: dict[str, str | None] = {}
    for node in tree.css("a, area, frame"):
        attributes = node.attrs
        tag = node.tag
        href = (attributes.get("src" if tag == "frame" else "href") or "").partition("#")[0]
        if href not in resolved:
            resolved[href] = resolve_url(base_url, href) if href else None
        url = resolved[href]
        if url is None or url == own_url:
            continue
        in_menu = tag == "a" and node.mem_id not in in_content
        known = links.get(url)
        if known and known.anchor and not known.nofollow and (in_menu or not known.in_menu):
            continue
        nofollow = "nofollow" in (attributes.get("rel") or "").lower()
        anchor = " ".join(node.text(deep=False).split()) if node.mem_id in nested else _anchor(node)
        link = Link(url, anchor[:_ANCHOR_LENGTH], "" if in_menu else _context(node), in_menu, nofollow)
        links[url] = _merged(known, link) if known else link
        if len(links) == MAX_LINKS:
            break
    return list(links.values())


def _merged(first: Link, second: Link) -> Link:
    best = max(first, second, key=lambda link: (bool(link.anchor), not link.in_menu))
    return best._replace(
        in_menu=first.in_menu and second.in_menu, nofollow=first.nofollow and second.nofollow
    )


def _anchor(node: LexborNode) -> str:
    first = node.first_child
    if first is not None and (first.is_element_node or first.next is not None):
        node.strip_tags(["style, script"])
    words = node.text().split()
    if not words:
        image = node.css_first("img") or node
        label = image.attrs.get("alt") or node.attrs.get("aria-label") or node.attrs.get("title")
        words = (label or "").split()
    return " ".join(words)


def _context(node: LexborNode) -> str:
    before, after = _text_of(node.prev), _text_of(node.next)
    # A cut may fall inside a word, so the outermost word goes.
    left = before[-_CONTEXT_LENGTH:].split()[len(before) > _CONTEXT_LENGTH :]
    right = after[:_CONTEXT_LENGTH].split()
    return " ".join(left + (right[:-1] if len(after) > _CONTEXT_LENGTH else right))


def _text_of(node: LexborNode | None) -> str:
    return (node.text_content or "") if node is not None else ""
