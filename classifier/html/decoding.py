"""From bytes to text: byte-order mark, HTTP header, meta tag, and detection as the last resort."""

import codecs
import re

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNKNOWN_TYPES = ("", "unknown/unknown", "application/unknown", "*/*")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?"
    rb"<(?:!--|(?:!doctype\s+html|html|head|meta|title|body|script|style|div|table|h1|p|a|b|br)[\s>])",
    re.IGNORECASE,
)
_DETECTION_BYTES = 200_000


def is_html(content_type: str | None, start_of_body: bytes = b"") -> bool:
    """Trust the declared type. Where there is none, look at the body, if any has arrived."""
    media_type = (content_type or "").partition(";")[0].strip().lower()
    if media_type in _UNKNOWN_TYPES:
        return not start_of_body or bool(_HTML_START.match(start_of_body))
    return media_type in _HTML_TYPES


def decode_html(body: bytes, content_type: str | None = None) -> str:
    encoding, mark = read_bom(body)
    if encoding and mark:
        return body[len(mark) :].decode(encoding, "replace")
    for declared in (http_content_type_encoding(content_type), _meta_encoding(body)):
        if declared:
            try:
                return body.decode(declared, "replace")
            except (LookupError, UnicodeError):
                continue  # Python also names codecs that are no text encodings, such as "zip".
    return _decode_undeclared(body)


def _meta_encoding(body: bytes) -> str | None:
    declared = html_body_declared_encoding(body)
    # A tag that can be read as ASCII is not in UTF-16, whatever it says.
    return "utf-8" if declared and declared.startswith(("utf-16", "utf-32")) else declared


def _decode_undeclared(body: bytes) -> str:
    try:
        # Not final, so that a body that was cut inside a character is still UTF-8.
        return codecs.getincrementaldecoder("utf-8")().decode(body)
    except UnicodeDecodeError:
        import chardet

        detected = chardet.detect(body[:_DETECTION_BYTES])["encoding"]
        return body.decode(detected or "cp1252", "replace")
