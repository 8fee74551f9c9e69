"""From bytes to text. turbohtml finds the encoding and decodes, as a browser does."""

import re

import turbohtml
from turbohtml.detect import detect

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNKNOWN_TYPES = ("", "unknown/unknown", "application/unknown")
_MEDIA_TYPE = re.compile(r"(?:^|,)\s*([^\s,;(/]+/[^\s,;(]+)")
_QUOTED = re.compile('"[^"]*"')
# The standard's encodings are supersets of Python's namesakes, or have other names there.
_ENCODERS = {
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc-kr": "cp949",
    "big5": "big5hkscs",
    "windows-874": "cp874",
    "iso-8859-8-i": "iso-8859-8",
    "x-mac-cyrillic": "mac_cyrillic",
} | dict.fromkeys(("utf-16le", "utf-16be", "replacement", "x-user-defined"), "utf-8")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?"
    rb"<(?:!--|(?:!doctype\s+html|html|head|meta|title|body|script|style|div|table|h1|p|a|b|br)[\s>])",
    re.IGNORECASE,
)
_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE | re.ASCII)
# The parser would do it all in one call, but the tree of a whole page may cost any time and memory.
_META_BYTES = 65_536


def media_type_of(content_type: str | None) -> str:
    """Of several that a server has joined with commas, the last counts. It is empty if there is none."""
    named = _MEDIA_TYPE.findall(_QUOTED.sub("", (content_type or "").lower()))
    return next((str(each) for each in reversed(named) if each != "*/*"), "")


def is_html(content_type: str | None, start_of_body: bytes = b"") -> bool:
    """Trust the declared type. Where there is none, look at the body, if any has arrived."""
    media_type = media_type_of(content_type)
    if media_type in _UNKNOWN_TYPES:
        return not start_of_body or bool(_HTML_START.match(start_of_body))
    return media_type in _HTML_TYPES


def decode_html(body: bytes, content_type: str | None = None) -> str:
    return decode_as(body, find_codec(body, content_type))


def decode_as(body: bytes, codec: str) -> str:
    return body.decode(codec).removeprefix("\ufeff")


def find_codec(body: bytes, content_type: str | None = None) -> str:
    """The name to give `bytes.decode`, which then replaces bad bytes."""
    charset = _charset(content_type)
    # Only a byte-order mark outranks the header.
    start = turbohtml.parse(body[: 3 if charset else _META_BYTES], encoding=charset, positions=False)
    found = start if start.encoding_confidence == "certain" or not body else detect(body)
    return f"whatwg-{found.encoding}".lower()


def encoder_for(codec: str) -> str:
    """Python's codec for the queries in a page that `find_codec` gave this one, which cannot encode."""
    name = codec.removeprefix("whatwg-")
    return _ENCODERS.get(name, name)


def _charset(content_type: str | None) -> str | None:
    """The header's, if the library can decode it."""
    named = _CHARSET.findall(content_type or "")
    try:
        name = turbohtml.parse(b"", encoding=named[-1]).encoding if named else None
    except LookupError:
        return None
    return None if name == "replacement" else name
