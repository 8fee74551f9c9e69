"""What a page says of itself in JSON-LD."""

import json
from collections.abc import Iterable
from typing import Any

from selectolax.lexbor import LexborNode

Item = dict[str, Any]

_MAX_SCRIPT_LENGTH = 1 << 20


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
