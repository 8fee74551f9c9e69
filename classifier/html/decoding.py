"""From bytes to text: byte-order mark, HTTP header, meta tag, and detection as the last resort."""

import codecs
import re

import webencodings

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNKNOWN_TYPES = ("", "unknown/unknown", "application/unknown", "*/*")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?"
    rb"<(?:!--|(?:!doctype\s+html|html|head|meta|title|body|script|style|div|table|h1|p|a|b|br)[\s>])",
    re.IGNORECASE,
)
_DETECTION_BYTES = 200_000
# The standard looks at the first 1,024 bytes, and then lets a later tag start the parse again.
_PRESCAN_BYTES, _LATE_META_BYTES = 1024, 65_536
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# Browsers decode these as their larger relatives, which Python keeps apart.
_WIDER_CODECS = {"gbk": "gb18030", "shift_jis": "cp932", "euc-kr": "cp949", "big5": "big5hkscs"}
_MARKUP = re.compile(
    r"""<!(?=--).*?(?:-->|\Z)|<(/?[a-z][^\s/>]*+)((?:[^>=]++|=\s*+"[^"]*+"?|=\s*+'[^']*+'?|=)*+)(>)?|<[!/?][^>]*+""",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""([^\s/][^\s/=]*+)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""", re.ASCII)
_CHARSET = re.compile(
    r"""charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;"'][^\s;]*))""", re.IGNORECASE | re.ASCII
)
_XML_ENCODING = re.compile(r"""<\?xml[^>]*?encoding\s*=\s*["']([^"'>]+)""")


def is_html(content_type: str | None, start_of_body: bytes = b"") -> bool:
    """Trust the declared type. Where there is none, look at the body, if any has arrived."""
    media_type = (content_type or "").partition(";")[0].strip().lower()
    if media_type in _UNKNOWN_TYPES:
        return not start_of_body or bool(_HTML_START.match(start_of_body))
    return media_type in _HTML_TYPES


def decode_html(body: bytes, content_type: str | None = None) -> str:
    for mark, codec in _MARKS.items():
        if body.startswith(mark):
            return body[len(mark) :].decode(codec, "replace")
    if declared := _codec(_charset_in(content_type or "")) or codec_in_markup(body):
        return body.decode(declared, "replace")
    try:
        # Not final, so that a body that was cut inside a character is still UTF-8.
        return codecs.getincrementaldecoder("utf-8")().decode(body)
    except UnicodeDecodeError:
        return body.decode(_detected_codec(body), "replace")


def codec_in_markup(body: bytes) -> str | None:
    """What the first meta tag that names a known encoding says, or else an XML declaration."""
    start = body[:_LATE_META_BYTES].decode("latin-1")
    codec = _codec_in_meta(start)
    if codec is None and (declaration := _XML_ENCODING.match(start)):
        codec = _codec(declaration[1])
    # A tag that can be read as ASCII is not in UTF-16, whatever it says.
    return "utf-8" if codec and codec.startswith("utf-16") else codec


def _codec_in_meta(start: str) -> str | None:
    if "charset" not in start and "charset" not in start.lower():
        return None
    script_is_open = False
    for markup in _MARKUP.finditer(start):
        tag = (markup[1] or "").lower()
        script_is_open = tag == "script" or (script_is_open and tag != "/script")
        is_meta = tag == "meta" and markup[3] and not (script_is_open and markup.start() > _PRESCAN_BYTES)
        if is_meta and (codec := _codec(_label_in_meta(markup[2]))):
            return codec
    return None


def _label_in_meta(text: str) -> str | None:
    attributes = {name.lower(): "".join(value) for name, *value in reversed(_ATTRIBUTE.findall(text))}
    if "charset" in attributes:
        return attributes["charset"]
    is_pragma = attributes.get("http-equiv", "").lower() == "content-type"
    return _charset_in(attributes.get("content", "")) if is_pragma else None


def _charset_in(content_type: str) -> str | None:
    found = _CHARSET.search(content_type)
    return "".join(found.groups("")) if found else None


def _codec(label: str | None) -> str | None:
    encoding = webencodings.lookup(label) if label and label.isascii() else None
    if encoding is None or encoding.name == "replacement":
        return None
    if encoding.name == "x-user-defined":
        return "cp1252"
    return _WIDER_CODECS.get(encoding.name) or str(encoding.codec_info.name)


def _detected_codec(body: bytes) -> str:
    import chardet

    # Scripts and styles can fill the start of a page, and say nothing of its encoding.
    first = re.search(rb"[\x80-\xff]", body)
    start = max(first.start() - 1000, 0) & ~1 if first else 0
    detected = chardet.detect(body[start : start + _DETECTION_BYTES])["encoding"]
    return _codec(detected) or detected or "cp1252"
