"""Parse an HTML document, once, into a Page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from classifier.html.content import Content, one_line, read_content
from classifier.html.limits import encode_within_limits
from classifier.html.linked_data import read_items
from classifier.html.links import read_links
from classifier.html.metadata import read_metadata
from classifier.page import Page
from classifier.urls import resolve_url

_REFRESH_TARGET = re.compile(r"\s*[0-9.]+\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_FIELD_LENGTH = 1000


@dataclass
class _Signals:
    """What a page's markup says about it, outside its text."""

    title: str = ""
    base: str = ""
    canonical: str = ""
    meta: dict[str, str] = field(default_factory=dict)
    has_password_field: bool = False
    has_script: bool = False
    nofollow: bool = False

    def first_meta(self, *names: str) -> str:
        return one_line(next(filter(None, map(self.meta.get, names)), ""))[:_FIELD_LENGTH]


def parse_html(html: str, url: str = "", *, base_url: str | None = None, only_if_quick: bool = False) -> Page:
    """Relative links are resolved against `base_url`, which is the page's own URL unless given."""
    data = encode_within_limits(html, only_if_quick=only_if_quick)
    tree = LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS)
    content = read_content(tree.body) if tree.body is not None else Content()
    signals = _read_signals([*(tree.head.iter() if tree.head is not None else ()), *content.signals])
    own_url = base_url or url
    base = (signals.base and resolve_url(own_url, signals.base)) or own_url
    refresh = _REFRESH_TARGET.match(signals.meta.get("refresh", ""))
    title = one_line(signals.title)[:_FIELD_LENGTH] or signals.first_meta("og:title")
    canonical_url = (signals.canonical and resolve_url(base, signals.canonical)) or ""
    scripts = tree.tags("script")
    metadata = read_metadata(tree, read_items(scripts), signals.meta, title, (own_url, canonical_url))
    return Page(
        url=url,
        title=title,
        text=content.text,
        description=signals.first_meta("description", "og:description", "twitter:description"),
        keywords=signals.first_meta("keywords", "news_keywords"),
        headings=content.headings,
        emphasis=content.emphasis,
        link_share=content.link_share,
        language=((tree.root.attrs.get("lang") or "") if tree.root else "").strip().lower()[:35],
        canonical_url=canonical_url,
        nofollow=signals.nofollow,
        has_scripts=signals.has_script or bool(scripts),
        has_password_field=signals.has_password_field or _has_only_a_login_dialog(tree, content),
        buttons=content.buttons,
        notices=content.notices,
        published_at=metadata.published_at,
        author=metadata.author,
        find_links=partial(read_links, tree, content.anchors, base, own_url, refresh[1] if refresh else ""),
    )


def _has_only_a_login_dialog(tree: LexborHTMLParser, content: Content) -> bool:
    return not (content.text or content.anchors) and tree.css_first("input[type=password]") is not None


def _read_signals(nodes: Iterable[LexborNode]) -> _Signals:
    signals = _Signals()
    for node in nodes:
        tag = node.tag
        if tag == "meta":
            _read_meta(node, signals)
        elif tag == "link":
            if node.attrs.get("rel") == "canonical":
                signals.canonical = signals.canonical or node.attrs.get("href") or ""
        elif tag == "script":
            signals.has_script = True
        elif tag == "input":
            signals.has_password_field |= (node.attrs.get("type") or "").lower() == "password"
        elif tag == "base":
            signals.base = signals.base or node.attrs.get("href") or ""
        elif tag == "title":
            signals.title = signals.title or node.text()
    return signals


def _read_meta(node: LexborNode, signals: _Signals) -> None:
    get = node.attributes.get
    name = (get("name") or get("property") or get("http-equiv") or "").lower()
    content = get("content") or ""
    signals.meta.setdefault(name, content)
    if name in ("robots", "skimhound"):
        signals.nofollow |= not {"nofollow", "none"}.isdisjoint(content.lower().replace(",", " ").split())
