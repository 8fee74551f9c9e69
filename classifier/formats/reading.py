"""Tells what format some bytes are in, and reads them as a page."""

import re
from typing import Literal

from classifier.errors import PageRefusedError
from classifier.formats.feeds import is_declared_feed
from classifier.formats.pdf import parse_pdf
from classifier.formats.sitemaps import lists_pages, parse_list
from classifier.formats.text import looks_like_prose, parse_text
from classifier.html.decoding import decode_as, encoder_for, find_codec, is_html, media_type_of
from classifier.html.limits import MAX_PAGE_BYTES, QUICK_BYTES, SlowPageError
from classifier.html.parsing import parse_html
from classifier.page import Page

Format = Literal["html", "pdf", "text", "feed"]
"""A sitemap counts as a feed."""

HTML, PDF, TEXT, XML = "text/html", "application/pdf", "text/plain", "application/xml"
SNIFFED_BYTES = 1024

_QUICK_TEXT_BYTES = 200_000
_PDF_TYPES = (PDF, "application/x-pdf", "application/acrobat", "text/pdf")
_TEXT_TYPES = (TEXT, "text/markdown", "text/x-markdown", "text/x-rst")
# These only tell a browser to save the file.
_DOWNLOAD_TYPE = re.compile(r"\w+/(?:x-)?(?:octet-?stream|(?:force-?)?download|binary|unknown)")
_FEED_TYPE = re.compile(r"\w+/(?:x-)?(?:(?:rss|atom|rdf)\+)?xml|\w+/(?:x-)?(?:rss|gzip)")
_PDF_START = re.compile(rb"(?:\xef\xbb\xbf)?[\s\0]*%PDF-")


def is_pdf(body: bytes) -> bool:
    return _PDF_START.match(body, 0, SNIFFED_BYTES) is not None


def may_be_document(content_type: str | None) -> bool:
    """Whether a reply that is declared so may turn out to be a PDF or plain text."""
    media_type = media_type_of(content_type)
    return media_type in _PDF_TYPES or media_type in _TEXT_TYPES or bool(_DOWNLOAD_TYPE.fullmatch(media_type))


def may_be_feed(content_type: str | None) -> bool:
    media_type = media_type_of(content_type)
    is_vague = media_type == TEXT or bool(_DOWNLOAD_TYPE.fullmatch(media_type))
    return is_vague or bool(_FEED_TYPE.fullmatch(media_type))


def why_no_page(content_type: str | None) -> str:
    """What follows "not an HTML page", for a reply in which `format_of` has found none."""
    media_type = media_type_of(content_type)
    if media_type in _TEXT_TYPES:
        return "but text that looks like code or data"
    return f"but {media_type[:80] or 'a file of no declared type'}"


def format_of(body: bytes, content_type: str | None, url: str = "") -> Format | None:
    """None for what is no page, such as an image or a script. The first `SNIFFED_BYTES` are enough.

    Sites often declare a PDF as something else, and an error page as a PDF, so there the bytes decide.
    """
    start, media_type = body[:SNIFFED_BYTES], media_type_of(content_type)
    if is_pdf(start):
        return "pdf"
    if media_type in _PDF_TYPES:
        return "html" if start and b"%PDF-" not in start and is_html(None, start) else "pdf"
    if is_declared_feed(content_type):
        return "feed"
    is_declared_html = is_html(content_type)
    if (is_declared_html or may_be_feed(content_type)) and lists_pages(
        start, may_be_text=not is_declared_html
    ):
        return "feed"
    if is_html(content_type, start):
        return "html"
    is_undeclared = not media_type or _DOWNLOAD_TYPE.fullmatch(media_type)
    is_text = media_type in _TEXT_TYPES or (is_undeclared and url.lower().endswith((".txt", ".md")))
    return "text" if is_text and looks_like_prose(start, url) else None


def read_page(
    body: bytes | str,
    content_type: str | None = HTML,
    url: str = "",
    *,
    base_url: str | None = None,
    only_if_quick: bool = False,
) -> Page:
    """Raises PageRefusedError, with the reason, for what cannot be read.

    A `body` that is decoded already is plain text if its type says so, and else HTML. Relative links are
    resolved against `base_url`, which is the page's own URL unless given. With `only_if_quick`, whatever
    could hold up an event loop raises SlowPageError.
    """
    if isinstance(body, str):
        form: Format | None = "text" if media_type_of(content_type) in _TEXT_TYPES else "html"
    elif (form := format_of(body, content_type, url)) is None:
        raise PageRefusedError("It is not an HTML page, a PDF or plain text.")
    if only_if_quick and (
        form in ("pdf", "feed") or len(body) > (_QUICK_TEXT_BYTES if form == "text" else QUICK_BYTES)
    ):
        raise SlowPageError
    codec = "utf-8"
    if isinstance(body, bytes):
        if form == "pdf":
            return parse_pdf(body, url, base_url or url)
        if form == "feed":
            return parse_list(body, url, content_type, base_url)
        body = decode_as(body, codec := find_codec(body, content_type))
    if form == "html":
        return parse_html(
            body, url, base_url=base_url, only_if_quick=only_if_quick, encoding=encoder_for(codec)
        )
    if len(body) > MAX_PAGE_BYTES:
        raise PageRefusedError(f"The text is larger than {MAX_PAGE_BYTES >> 20} MiB.")
    return parse_text(body, url, base_url or url)
