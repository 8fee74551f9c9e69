"""From bytes to text. turbohtml finds the encoding and decodes, as a browser does."""

import re

import turbohtml
from turbohtml.detect import detect

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNKNOWN_TYPES = ("", "unknown/unknown", "application/unknown", "*/*")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?"
    rb"<(?:!--|(?:!doctype\s+html|html|head|meta|title|body|script|style|div|table|h1|p|a|b|br)[\s>])",
    re.IGNORECASE,
)
_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE | re.ASCII)
# The parser would do it all in one call, but the tree of a whole page may cost any time and memory.
_META_BYTES = 65_536


def is_html(content_type: str | None, start_of_body: bytes = b"") -> bool:
    """Trust the declared type. Where there is none, look at the body, if any has arrived."""
    media_type = (content_type or "").partition(";")[0].strip().lower()
    if media_type in _UNKNOWN_TYPES:
        return not start_of_body or bool(_HTML_START.match(start_of_body))
    return media_type in _HTML_TYPES


def decode_html(body: bytes, content_type: str | None = None) -> str:
    return body.decode(find_codec(body, content_type)).removeprefix("\ufeff")


def find_codec(body: bytes, content_type: str | None = None) -> str:
    """The name to give `bytes.decode`, which then replaces bad bytes."""
    charset = _charset(content_type)
    # Only a byte-order mark outranks the header.
    start = turbohtml.parse(body[: 3 if charset else _META_BYTES], encoding=charset, positions=False)
    found = start if start.encoding_confidence == "certain" or not body else detect(body)
    return f"whatwg-{found.encoding}".lower()


def _charset(content_type: str | None) -> str | None:
    """The header's, if the library can decode it."""
    named = _CHARSET.search(content_type or "")
    try:
        name = named and turbohtml.parse(b"", encoding=named[1]).encoding
    except LookupError:
        return None
    return None if name == "replacement" else name
