"""Parse an HTML document, once, into a Page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from html import escape, unescape
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from classifier.html.as_shown import as_html, rearrange
from classifier.html.block_inputs import Claims
from classifier.html.blocks import Blocks, one_line
from classifier.html.content import Content
from classifier.html.forwarding import find_forward, read_refresh
from classifier.html.limits import encode_within_limits
from classifier.html.linked_data import Item, read_items, text_of
from classifier.html.links import read_links
from classifier.html.main_text import main_blocks
from classifier.html.metadata import read_metadata
from classifier.html.outline import outline_of
from classifier.html.structure import structure_of
from classifier.kinds.cues import read_cues
from classifier.page import Page
from classifier.urls import resolve_url

_CLOSING_TAG = re.compile(r"</(?:p|div|a|b|strong|em|span|li|h[1-6])>|<br ?/?>", re.IGNORECASE)
_FIELD_LENGTH = 1000
# The article in JSON-LD is read where the body shows much less, as its markup says more.
_UNSHOWN_FACTOR, _UNSHOWN_LENGTH = 2, 100


@dataclass
class _Signals:
    """What a page's markup says about it, outside its text."""

    title: str = ""
    base: str = ""
    canonical: str = ""
    refresh: str = ""
    meta: dict[str, str] = field(default_factory=dict)
    has_password_field: bool = False
    has_script: bool = False
    nofollow: bool = False

    def first_meta(self, *names: str) -> str:
        return one_line(next(filter(None, map(self.meta.get, names)), ""))[:_FIELD_LENGTH]


class Survey(NamedTuple):
    """A page as it is read, before its main text is chosen."""

    tree: LexborHTMLParser
    blocks: Blocks
    signals: _Signals
    items: list[Item]
    claims: Claims


def parse_html(
    html: str,
    url: str = "",
    *,
    base_url: str | None = None,
    only_if_quick: bool = False,
    encoding: str = "utf-8",
) -> Page:
    """Relative links are resolved against `base_url`, which is the page's own URL unless given.

    Their queries are sent in `encoding`, which is the one that the page came in.
    """
    tree, blocks, signals, items, claims = survey(html, only_if_quick=only_if_quick)
    shown = content = Content(blocks, main_blocks(blocks, claims))
    if len(claims.article_body) > _UNSHOWN_FACTOR * len(shown.text) + _UNSHOWN_LENGTH:
        article = survey(_as_markup(claims.article_body), only_if_quick=only_if_quick).blocks
        stated = Content(article, ~article.in_furniture)
        content = stated if len(stated.text) > _UNSHOWN_FACTOR * len(shown.text) else shown
    own_url = base_url or url
    base = (signals.base and resolve_url(own_url, signals.base)) or own_url
    resolve = partial(resolve_url, base, encoding=encoding)
    forward = find_forward(tree, content.text)
    canonical_url = (signals.canonical and resolve(signals.canonical)) or ""
    metadata = read_metadata(tree, items, signals.meta, claims.title, (own_url, canonical_url))
    anchors, headings = shown.anchors(), content.headings() or shown.headings()
    return Page(
        url=url,
        title=claims.title,
        text=content.text,
        description=claims.description,
        keywords=signals.first_meta("keywords", "news_keywords"),
        headings=headings,
        emphasis=content.emphasis(),
        link_share=content.link_share(),
        language=((tree.root.attrs.get("lang") or "") if tree.root else "").strip().lower()[:35],
        canonical_url=canonical_url,
        nofollow=signals.nofollow,
        has_scripts=signals.has_script,
        has_password_field=signals.has_password_field or _has_only_a_login_dialog(tree, content),
        buttons=content.buttons(),
        notices=content.notices(),
        published_at=metadata.published_at,
        author=metadata.author,
        cues=read_cues(tree.body, anchors, items, signals.meta, content.text, headings),
        forward=(forward and resolve(forward)) or "",
        find_links=partial(read_links, tree, anchors, resolve, own_url, read_refresh(signals.refresh)[1]),
        find_structure=partial(structure_of, content.blocks, content.kept, resolve),
    )


def survey(html: str, *, only_if_quick: bool = False) -> Survey:
    data = encode_within_limits(as_html(html), only_if_quick=only_if_quick)
    tree = LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS)
    rearrange(tree)
    blocks, scripts = Blocks(outline_of(tree.body)), tree.tags("script")
    signals = _read_signals([*(tree.head.iter() if tree.head is not None else ()), *blocks.outline.signals])
    signals.has_script = bool(scripts)
    items = read_items(scripts)
    # Several bodies are the stories of a listing, or a story and those that it recommends.
    bodies = {body for item in items if (body := text_of(item, "articleBody"))}
    claims = Claims(
        title=one_line(signals.title)[:_FIELD_LENGTH] or signals.first_meta("og:title"),
        description=signals.first_meta("description", "og:description", "twitter:description"),
        article_body=bodies.pop() if len(bodies) == 1 else "",
    )
    return Survey(tree, blocks, signals, items, claims)


def _as_markup(article_body: str) -> str:
    """It should be plain text, but publishers also put HTML there, or leave its entities in."""
    if _CLOSING_TAG.search(article_body):
        return article_body
    text = unescape(article_body)
    if _CLOSING_TAG.search(text):
        return text
    return "".join(f"<p>{escape(line)}" for line in text.splitlines())


def _has_only_a_login_dialog(tree: LexborHTMLParser, content: Content) -> bool:
    return not (content.text or content.anchors()) and tree.css_first("input[type=password]") is not None


def _read_signals(nodes: Iterable[LexborNode]) -> _Signals:
    signals = _Signals()
    for node in nodes:
        tag = node.tag
        if tag == "meta":
            _read_meta(node, signals)
        elif tag == "link":
            if "canonical" in (node.attrs.get("rel") or "").lower().split():
                signals.canonical = signals.canonical or node.attrs.get("href") or ""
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
    if (get("http-equiv") or "").strip().lower() == "refresh":
        signals.refresh = signals.refresh or content
    if name in ("robots", "skimhound"):
        signals.nofollow |= not {"nofollow", "none"}.isdisjoint(content.lower().replace(",", " ").split())
