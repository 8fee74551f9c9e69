"""Parse an HTML document, once, into a Page."""

import re
from dataclasses import dataclass, field
from functools import partial

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from classifier.errors import PageRefusedError
from classifier.html.boilerplate import find_content
from classifier.html.links import read_links
from classifier.html.text import ContentText, one_line, read_text
from classifier.page import Page
from classifier.urls import resolve_url

MAX_PAGE_CHARACTERS = 32 * 1024 * 1024

_NOT_TEXT = frozenset(
    {
        "script",
        "style",
        "svg",
        "iframe",
        "noscript",
        "noembed",
        "select",
        "textarea",
        "button",
        "video",
        "audio",
    }
)
_LINKS = frozenset({"a", "area", "frame"})
_SELECTOR = ",".join(sorted(_NOT_TEXT | _LINKS | {"title", "meta", "base", "link", "input"}))
_REFRESH_TARGET = re.compile(r"\s*[0-9.]+\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_FIELD_LENGTH = 1000


@dataclass
class _Markup:
    """What one pass over the document finds."""

    title: str = ""
    base: str = ""
    canonical: str = ""
    meta: dict[str, str] = field(default_factory=dict)
    links: list[LexborNode] = field(default_factory=list)
    has_scripts: bool = False
    has_password_field: bool = False
    nofollow: bool = False

    def first_meta(self, *names: str) -> str:
        return one_line(next(filter(None, map(self.meta.get, names)), ""))[:_FIELD_LENGTH]


def parse_html(html: str, url: str = "", *, base_url: str | None = None) -> Page:
    """Relative links are resolved against `base_url`, which is the page's own URL unless given."""
    if len(html) > MAX_PAGE_CHARACTERS:
        raise PageRefusedError(f"The page is larger than {MAX_PAGE_CHARACTERS >> 20} MiB.")
    tree = LexborHTMLParser(html.encode("utf-8", "replace"), options=LexborDocumentOptions.WO_EVENTS)
    markup = _read_markup(tree)
    content = find_content(tree.body) if tree.body is not None else None
    found = read_text(content) if content is not None else ContentText("", (), "", 0.0)
    own_url = base_url or url
    base = (markup.base and resolve_url(own_url, markup.base)) or own_url
    refresh = _REFRESH_TARGET.match(markup.meta.get("refresh", ""))
    return Page(
        url=url,
        title=one_line(markup.title)[:_FIELD_LENGTH] or markup.first_meta("og:title"),
        text=found.text,
        description=markup.first_meta("description", "og:description", "twitter:description"),
        keywords=markup.first_meta("keywords", "news_keywords"),
        headings=found.headings,
        emphasis=found.emphasis,
        link_share=found.link_share,
        language=((tree.root.attrs.get("lang") or "") if tree.root else "").strip().lower()[:35],
        canonical_url=(markup.canonical and resolve_url(base, markup.canonical)) or "",
        nofollow=markup.nofollow,
        has_scripts=markup.has_scripts,
        has_password_field=markup.has_password_field,
        find_links=partial(read_links, markup.links, content, base, own_url, refresh[1] if refresh else ""),
    )


def _read_markup(tree: LexborHTMLParser) -> _Markup:
    """Collect the markup's signals, and detach the elements that hold no readable text."""
    markup = _Markup()
    for node in tree.css(_SELECTOR):
        tag = node.tag
        if tag in _LINKS:
            markup.links.append(node)
        elif tag in _NOT_TEXT:
            markup.has_scripts |= tag == "script"
            node.decompose(recursive=False)
        elif tag == "meta":
            _read_meta(node, markup)
        elif tag == "link":
            if node.attrs.get("rel") == "canonical":
                markup.canonical = markup.canonical or node.attrs.get("href") or ""
        elif tag == "input":
            markup.has_password_field |= (node.attrs.get("type") or "").lower() == "password"
        elif tag == "base":
            markup.base = markup.base or node.attrs.get("href") or ""
        else:
            if not markup.title and not _is_in_picture(node):
                markup.title = node.text()
            node.decompose(recursive=False)
    return markup


def _read_meta(node: LexborNode, markup: _Markup) -> None:
    get = node.attributes.get
    name = (get("name") or get("property") or get("http-equiv") or "").lower()
    content = get("content") or ""
    markup.meta.setdefault(name, content)
    if name in ("robots", "skimhound"):
        markup.nofollow |= not {"nofollow", "none"}.isdisjoint(content.lower().replace(",", " ").split())


def _is_in_picture(node: LexborNode) -> bool:
    while (parent := node.parent) is not None:
        node = parent
    return node.tag == "svg"
