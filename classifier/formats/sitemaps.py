"""Reads a sitemap, or a feed in its place: XML or plain text, gzipped or not. A fault costs one entry."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html import unescape

from classifier.errors import PageRefusedError
from classifier.formats.codings import GZIP_START
from classifier.formats.feeds import FEED_ROOTS, decode_xml, has_feed, is_declared_feed, read_feed, root_of
from classifier.page import Link, Page
from classifier.urls import normalize_url, resolve_url

MAX_SITEMAP_BYTES = 50 * 1024 * 1024
"""How much of a sitemap is read, after decompression. It is the most that the protocol allows."""
MAX_URLS_PER_SITEMAP = 50_000

_MAX_VALUE_CHARACTERS = 4096
_MAX_TITLE_CHARACTERS = 200
_LINKS_IN_TEXT = 200
_NO_SITEMAP = "it is not a sitemap"
_SITEMAP_ROOTS = ("urlset", "sitemapindex")

# An XML parser stops at the first bad character. With no parser, there are also no entities to expand.
_TAG = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(/?)(?:([\w.-]++):)?(url|sitemap|loc|title|image|video)(?:\s[^<>]*+)?>",
    re.DOTALL,
)
_CDATA = re.compile(r"\s*<!\[CDATA\[(.*)\]\]>\s*", re.DOTALL)
# Only XML's own, or a bare "&copy=1" in a query would become a sign.
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_URL_LINE = re.compile(r"https?://\S+")


@dataclass
class Sitemap:
    titles: dict[str, str] = field(default_factory=dict)
    """By normalised URL. Most are empty."""
    is_index: bool = False
    problem: str | None = None


def lists_pages(start: bytes, *, may_be_text: bool = False) -> bool:
    """Whether these are the first bytes of a feed or a sitemap."""
    text = _unpacked(start, 4 * len(start))[0].decode(
        "utf-16" if start[:1] in (b"\xff", b"\xfe") else "utf-8-sig", "replace"
    )
    lines = text.split()[:-1] or text.split()
    is_list = may_be_text and bool(lines) and all(map(_URL_LINE.fullmatch, lines))
    return is_list or root_of(text) in (*_SITEMAP_ROOTS, *FEED_ROOTS)


def parse_sitemap(body: bytes, url: str, content_type: str | None = None) -> Sitemap:
    """A feed's entry has its title and its summary for a title."""
    read = _read(body, url, content_type)
    if isinstance(read, Sitemap):
        return read
    return Sitemap({link.url: _short(f"{link.anchor} {link.context}") for link in read.links})


def parse_list(body: bytes, url: str, content_type: str | None = None, base_url: str | None = None) -> Page:
    """A feed or a sitemap, as a listing."""
    read = _read(body, base_url or url, content_type)
    if isinstance(read, Page):
        return replace(read, url=url)
    if read.problem and not read.titles:
        raise PageRefusedError(f"It looks like a feed or a sitemap, but {read.problem}.")
    links = [Link(target, title) for target, title in read.titles.items()]
    text = "\n\n".join(link.anchor for link in links[:_LINKS_IN_TEXT] if link.anchor)
    return Page(
        url, text=text, link_share=float(bool(text)), lists="sitemaps" if read.is_index else "pages"
    ).with_links(links)


def _read(body: bytes, url: str, content_type: str | None) -> Sitemap | Page:
    body, problem = _unpacked(body, MAX_SITEMAP_BYTES)
    text = decode_xml(body, content_type).lstrip()
    root = root_of(text)
    if root in FEED_ROOTS or (is_declared_feed(content_type) and has_feed(text)):
        return read_feed(text, url) or Sitemap(problem="its XML is broken")
    if root in _SITEMAP_ROOTS:
        entries = _entries(text, url)
        problem = problem or (
            None if f"{root}>" in text[text.rfind("</") :] and "</" in text else "its XML is cut short"
        )
    else:
        entries = _lines("" if text.startswith("<") else text, is_whole=problem is None)
    sitemap = Sitemap(is_index=root == "sitemapindex", problem=problem)
    for count, (target, title) in enumerate(entries):
        if count == MAX_URLS_PER_SITEMAP:
            sitemap.problem = f"it has more than {MAX_URLS_PER_SITEMAP:,} entries"
            break
        if target:
            sitemap.titles.setdefault(target, _short(title))
    if not (root in _SITEMAP_ROOTS or sitemap.titles):
        sitemap.problem = problem or _NO_SITEMAP
    return sitemap


def _unpacked(body: bytes, most: int) -> tuple[bytes, str | None]:
    """What there is of it, and why that is not all."""
    problem = None
    if body.startswith(GZIP_START):
        file, unpacked = gzip.GzipFile(fileobj=io.BytesIO(body)), bytearray()
        try:
            while len(unpacked) <= most and (piece := file.read1(1 << 16)):
                unpacked += piece
        except EOFError:
            problem = "its gzip is cut short"
        except (OSError, zlib.error) as error:
            is_after_the_end = unpacked and str(error).startswith("Not a gzipped")
            problem = None if is_after_the_end else "its gzip is broken"
        body = bytes(unpacked)
    return body[:most], f"it is larger than {most:,} bytes" if len(body) > most else problem


def _lines(text: str, *, is_whole: bool) -> Iterator[tuple[str | None, str]]:
    for line in io.StringIO(text, newline=None):
        if (is_whole or line.endswith("\n")) and line.strip():
            yield normalize_url(line.strip()) if len(line) <= _MAX_VALUE_CHARACTERS else None, ""


def _entries(text: str, url: str) -> Iterator[tuple[str | None, str]]:
    location, title, start, is_in_medium = "", "", 0, False
    for tag in _TAG.finditer(text):
        is_end, prefix, name = tag.groups()
        if name in ("url", "sitemap"):
            if location:  # Also at the next start, should this one's end be broken.
                yield resolve_url(url, location), title
            location, title, is_in_medium = "", "", False
        elif name in ("image", "video"):
            is_in_medium = not is_end
        elif name and is_end and tag.start() - start <= _MAX_VALUE_CHARACTERS:
            value = text[start : tag.start()]
            value = (
                data[1]
                if (data := _CDATA.fullmatch(value))
                else _ENTITY.sub(lambda each: unescape(each[0]), value)
            )
            if name == "loc" and not is_in_medium:
                location = location or value.strip()
            elif name == "title" and (not title or prefix == "news"):  # Or an image's, or a video's.
                title = value
        start = tag.end()


def _short(title: str) -> str:
    return " ".join(title.split())[:_MAX_TITLE_CHARACTERS]
