"""The headers of a reply that a crawl reads and may store. Cookies are not among them."""

from collections.abc import Iterable
from urllib.parse import quote

RawHeaders = Iterable[tuple[bytes, bytes]]

_FIRST_COUNTS = frozenset({"date", "etag", "last-modified", "retry-after"})
_URLS = frozenset({"location", "refresh"})
_ASCII = bytes(range(32, 127))
# A robot's name holds to the end of its own header, so those are kept apart.
_SEPARATORS = {"content-type": ", ", "x-robots-tag": "; "}


def kept_headers(headers: RawHeaders) -> dict[str, str]:
    """Names are in lower case."""
    kept: dict[str, str] = {}
    for raw_name, value in headers:
        name = raw_name.decode("latin-1").lower()
        if name in _URLS:  # Its bytes go back as they came, whatever their encoding.
            kept.setdefault(name, quote(value, _ASCII))
        elif name in _FIRST_COUNTS:
            kept.setdefault(name, value.decode(errors="replace"))
        elif name in _SEPARATORS:
            kept[name] = _SEPARATORS[name].join(
                filter(None, [kept.get(name), value.decode(errors="replace")])
            )
    return kept
