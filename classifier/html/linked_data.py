"""What a page says of itself in JSON-LD."""

import json
import re
from collections.abc import Iterable
from typing import Any

from selectolax.lexbor import LexborNode

Item = dict[str, Any]

_MAX_SCRIPT_LENGTH = 1 << 20
_MAX_VALUES = 20
_PAGE_TYPE = re.compile(
    r"\w*Article|\w*Posting|(?!Collection|SearchResults|Profile)\w*Page"
    r"|Question|Recipe|HowTo|Report|CreativeWork|PodcastEpisode",
    re.IGNORECASE,
)


def read_items(scripts: Iterable[LexborNode]) -> list[Item]:
    """The items at the top of each script or of its graph, and their main entities. Values are unchecked."""
    pending: list[Any] = []
    for script in scripts:
        if "ld+json" in (script.attrs.get("type") or "").lower():
            try:
                # Publishers leave raw line breaks in their strings.
                pending.append(json.loads(script.text()[:_MAX_SCRIPT_LENGTH], strict=False))
            except (ValueError, RecursionError):
                continue
    items = []
    for value in pending:
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            items.append(value)
            pending += (value.get("@graph"), value.get("mainEntity"))
    return items


def types_of(item: Item) -> list[str]:
    """Without the vocabulary's address or prefix."""
    return [_type_name(name) for name in values_of(item, "@type") if isinstance(name, str)]


def values_of(item: Item, key: str) -> list[Any]:
    """Any property may hold one value or a list, and a text may be wrapped with its language."""
    found = item.get(key)
    values = found[:_MAX_VALUES] if isinstance(found, list) else [] if found is None else [found]
    return [value.get("@value", value) if isinstance(value, dict) else value for value in values]


def text_of(item: Item, *keys: str) -> str:
    """The first text under any of these keys."""
    texts = (value for key in keys for value in values_of(item, key) if isinstance(value, str))
    return next(filter(None, texts), "")


def is_page_type(name: str) -> bool:
    """Whether an item of this type can be the page itself, unlike a comment, an image or a film on it."""
    return _PAGE_TYPE.fullmatch(_type_name(name)) is not None


def _type_name(name: str) -> str:
    return name[-100:].strip().rpartition("/")[2].rpartition(":")[2]
