"""From bytes to text. turbohtml finds the encoding and decodes, as a browser does."""

import re

import turbohtml
from turbohtml.detect import Detection, detect

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNKNOWN_TYPES = ("", "unknown/unknown", "application/unknown", "*/*")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?"
    rb"<(?:!--|(?:!doctype\s+html|html|head|meta|title|body|script|style|div|table|h1|p|a|b|br)[\s>])",
    re.IGNORECASE,
)
_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE | re.ASCII)
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["'](?!utf-16)([\w.:-]+)""", re.IGNORECASE)
# Parsing the whole page for a meta tag would add half to the cost of a verdict.
_META_BYTES = 65_536
_CUT_CHARACTER = re.compile(rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z")
_ASCII = bytes(range(128))


def is_html(content_type: str | None, start_of_body: bytes = b"") -> bool:
    """Trust the declared type. Where there is none, look at the body, if any has arrived."""
    media_type = (content_type or "").partition(";")[0].strip().lower()
    if media_type in _UNKNOWN_TYPES:
        return not start_of_body or bool(_HTML_START.match(start_of_body))
    return media_type in _HTML_TYPES


def decode_html(body: bytes, content_type: str | None = None) -> str:
    codec = declared_codec(body, content_type) or guessed_codec(body)
    return body.decode(codec).removeprefix("\ufeff")


def declared_codec(body: bytes, content_type: str | None = None) -> str | None:
    """What the byte-order mark, the header, a meta tag or an XML declaration says, in that order."""
    header = _CHARSET.search(content_type or "")
    named = header and _standard_name(header[1])
    # Only a byte-order mark outranks the header.
    start = turbohtml.parse(body[: 3 if named else _META_BYTES], encoding=named, positions=False)
    if start.encoding_confidence == "certain":
        return f"whatwg-{start.encoding}".lower()
    xml = _XML_ENCODING.match(body)
    named = xml and _standard_name(xml[1].decode())
    return named and f"whatwg-{named}".lower()


def guessed_codec(sample: bytes) -> str:
    """The name to give `bytes.decode`, which then replaces bad bytes."""
    # UTF-8 that was cut at a limit would count as invalid.
    if cut := _CUT_CHARACTER.search(sample, len(sample) - 3):
        sample = sample[: cut.start()]
    # One letter fits many code pages. Without the hint, "£5" is taken for Polish and "naïve" for Latvian.
    is_scant = len(set(sample.translate(None, _ASCII)[:_META_BYTES])) == 1
    return detect(sample, Detection(tld="uk" if is_scant else None)).codec or "whatwg-utf-8"


def _standard_name(label: str) -> str | None:
    try:
        name = turbohtml.parse(b"", encoding=label).encoding
    except LookupError:
        return None
    return None if name == "replacement" else name
