"""The pages of a crawl that pass some filters. A search sees what is indexed so far, and adds nothing."""

import json
import re
from typing import Any

from storage.queries.results import Selection, read_results
from storage.search import parse_search
from storage.store import Store

_EXCERPT_CHARACTERS = 240
_LEAD_IN_CHARACTERS = 60
# Only the start of a long text is read for its excerpt.
_OPENING = "SUBSTR(p.text, 1, 30000) AS excerpt"


def list_pages(store: Store, selection: Selection) -> list[dict[str, Any]]:
    """Rows of the `results` view, each with an excerpt of its text."""
    words = [phrase.words[0] for phrase in parse_search(selection.search)] if selection.search else []
    with read_results(store, selection, _OPENING, index_first=False) as rows:
        return [
            row
            | {name: bool(row[name]) for name in ("on_topic", "is_listing", "is_find", "is_probe")}
            | {name: json.loads(row[name] or "[]") for name in ("terms", "alternatives")}
            | {"excerpt": _excerpt(row["excerpt"] or "", row["title"] or "", words)}
            for row in rows
        ]


def _excerpt(whole: str, title: str, words: list[str]) -> str:
    """From just before the first of the words, or else from the start."""
    heading, _, rest = whole.partition("\n")
    body = " ".join((rest if rest and heading in title else whole).split())
    found = re.search("|".join(map(re.escape, words)), body, re.IGNORECASE)
    start = 0
    if found and found.start() > _LEAD_IN_CHARACTERS:
        earliest = found.start() - _LEAD_IN_CHARACTERS
        start = max(earliest, body.find(" ", earliest, found.start()) + 1)
    end = start + _EXCERPT_CHARACTERS
    return ("…" if start else "") + body[start:end] + ("…" if end < len(body) else "")
