"""An RSS or Atom feed, as a listing of its entries. turbohtml reads it."""

import re

from selectolax.lexbor import LexborHTMLParser
from turbohtml.extract import feed

from classifier.html.blocks import one_line
from classifier.html.decoding import decode_html, media_type_of
from classifier.html.links import MAX_LINKS
from classifier.page import Link, Page
from classifier.urls import resolve_url

FEED_ROOTS = ("rss", "feed", "RDF")

_MARKUP_LENGTH, _LENGTH = 2000, 200
_ENTRIES_IN_TEXT = 200
_ROOT = re.compile(
    r"(?:\s|\ufeff|<\?[^>]*+>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[[^\]]*+\]\s*)?>)*+<(?:[\w.-]++:)?(\w+)",
    re.DOTALL,
)
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']((?!utf-?16)[\w.:-]+)""", re.IGNORECASE)
_FEED_START = re.compile(r"<(?:rss|feed|rdf:RDF)[\s>]")
_VERSION = re.compile(r"""\A<rss(?:([^>]*?)\sversion\s*=\s*["'][^"']*["'])?""")
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[(?:.*?\]\]>|.*))|&(?!#?\w{1,32};)", re.DOTALL)
_END_OF_ENTRY = ("</item>", "</entry>")
_CDATA_MARK = re.compile(r"<!\[CDATA\[|\]\]>")


def root_of(xml: str) -> str:
    """The name of its first element, without a prefix. Of all RDF, only RSS 1.0 has one here."""
    name = root[1] if (root := _ROOT.match(xml)) else ""
    return "" if name == "RDF" and "purl.org/rss" not in xml[:_MARKUP_LENGTH] else name


def decode_xml(body: bytes, content_type: str | None) -> str:
    """The header's encoding outranks the declaration's."""
    declared = _DECLARED.match(body)
    return decode_html(
        body, f"text/xml; charset={declared[1].decode()}; {content_type}" if declared else content_type
    )


def read_feed(xml: str, url: str) -> Page | None:
    """An entry's title is its link's anchor, and its summary is the words around that."""
    if (parsed := feed(_mended(xml))) is None:
        return None
    links: dict[str, Link] = {}
    for entry in parsed.entries[:MAX_LINKS]:
        if entry.link and (target := resolve_url(url, _CDATA_MARK.sub("", entry.link))) and target != url:
            content = entry.content if isinstance(entry.content, str) else None
            links.setdefault(target, Link(target, _plain(entry.title), _plain(entry.summary or content)))
    first = list(links.values())[:_ENTRIES_IN_TEXT]
    text = "\n\n".join(part for link in first for part in (link.anchor, link.context) if part)
    share = round(sum(len(link.anchor) for link in first) / max(len(text), 1), 2)
    page = Page(url, _plain(parsed.title), text, _plain(parsed.description), link_share=share, lists="pages")
    return page.with_links(links.values())


def _mended(xml: str) -> str:
    """As the library needs it: with no warning before it, no half entry, and RSS in its last version."""
    xml = xml[start.start() :] if (start := _FEED_START.search(xml)) else xml
    if not any(end in xml[-_MARKUP_LENGTH:] for end in ("</rss>", "feed>", "RDF>")):
        xml = xml[: max(xml.rfind(end) + len(end) for end in _END_OF_ENTRY)]
    xml = _VERSION.sub(r'<rss version="2.0"\1', xml)
    return _BARE_AMPERSAND.sub(lambda each: each[1] or "&amp;", xml)


def is_declared_feed(content_type: str | None) -> bool:
    return media_type_of(content_type) in ("application/rss+xml", "application/atom+xml")


def has_feed(text: str) -> bool:
    return _FEED_START.search(text) is not None


def _plain(markup: str | None) -> str:
    text = _CDATA_MARK.sub("", markup or "")[:_MARKUP_LENGTH]
    if "<" in text or "&" in text:
        tree = LexborHTMLParser(text)
        tree.strip_tags(["script", "style"])
        text = tree.text(separator=" ")
    return one_line(text)[:_LENGTH]
