"""The pages of a crawl that pass some filters. A search sees what is indexed so far, and adds nothing."""

import json
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import MappingResult

from storage.results import Selection, count_results, read_results
from storage.search import parse_search
from storage.store import Store

_EXCERPT_CHARACTERS = 240
_LEAD_IN_CHARACTERS = 60
# Only the start of a long text is read for its excerpt.
_OPENING = "SUBSTR(p.text, 1, 30000) AS excerpt"


@dataclass(frozen=True)
class Filters:
    crawl_id: int
    finds_only: bool = False
    category: str | None = None
    host: str | None = None
    search: str | None = None
    min_relevance: float | None = None
    since: datetime | None = None


def count_pages(store: Store, filters: Filters) -> int:
    return count_results(store, _selection(filters), index_first=False)


def list_pages(store: Store, filters: Filters, limit: int, offset: int) -> list[dict[str, Any]]:
    """Rows of the `results` view, each with an excerpt of its text."""
    words = [phrase.words[0] for phrase in parse_search(filters.search)] if filters.search else []
    with read_results(store, _selection(filters, limit, offset), _OPENING, index_first=False) as rows:
        return [
            dict(row)
            | {name: bool(row[name]) for name in ("on_topic", "is_listing", "is_find", "is_probe")}
            | {name: json.loads(row[name] or "[]") for name in ("terms", "alternatives")}
            | {"excerpt": _excerpt(row["excerpt"] or "", row["title"] or "", words)}
            for row in rows
        ]


def stream_pages(store: Store, filters: Filters) -> AbstractContextManager[MappingResult]:
    """All the rows, as `skimhound results` gives them."""
    return read_results(store, _selection(filters), index_first=False)


def _selection(filters: Filters, limit: int | None = None, offset: int = 0) -> Selection:
    # A field of a form that was left empty is no filter.
    return Selection(
        filters.crawl_id,
        finds_only=filters.finds_only,
        category=filters.category or None,
        host=filters.host or None,
        search=filters.search or None,
        min_relevance=filters.min_relevance,
        since=filters.since,
        limit=limit,
        offset=offset,
    )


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
