"""The pages of a crawl that pass some filters. A search sees what is indexed so far, and adds nothing."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import MappingResult, text

from storage.search import parse_search
from storage.store import Store
from storage.views import IS_FIND, RESULT_COLUMNS, RESULT_JOINS

_EXCERPT_CHARACTERS = 240
_LEAD_IN_CHARACTERS = 60
# Only the start of a long text is read for its excerpt.
_OPENING = ", SUBSTR(p.text, 1, 30000) AS excerpt"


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
    source, parameters = _source(store, filters)
    with store.session() as session:
        return int(session.value(f"SELECT COUNT(*) FROM {source}", **parameters))


def list_pages(store: Store, filters: Filters, limit: int, offset: int) -> list[dict[str, Any]]:
    """Rows of the `results` view, each with an excerpt of its text."""
    words = [phrase.words[0] for phrase in parse_search(filters.search)] if filters.search else []
    with _read(store, filters, _OPENING, limit, offset) as rows:
        return [
            dict(row)
            | {name: bool(row[name]) for name in ("on_topic", "is_listing", "is_find", "is_probe")}
            | {name: json.loads(row[name] or "[]") for name in ("terms", "alternatives")}
            | {"excerpt": _excerpt(row["excerpt"] or "", row["title"] or "", words)}
            for row in rows
        ]


@contextmanager
def stream_pages(store: Store, filters: Filters) -> Iterator[MappingResult]:
    """All the rows, as `skimhound results` gives them."""
    with _read(store, filters, "", sys.maxsize, 0) as rows:
        yield rows


@contextmanager
def _read(store: Store, filters: Filters, more: str, limit: int, offset: int) -> Iterator[MappingResult]:
    source, parameters = _source(store, filters)
    order = store.dialect.BEST_MATCH_FIRST if filters.search else "COALESCE(-v.relevance, 1)"
    # The rows are chosen first, so that only those are joined to their pages.
    sql = f"""SELECT {RESULT_COLUMNS} {more}
              FROM (SELECT f.id, {IS_FIND} AS is_find, {order} AS place FROM {source}
                    ORDER BY 2 DESC, 3, 1 LIMIT :limit OFFSET :offset) chosen
              JOIN _fetches f ON f.id = chosen.id {RESULT_JOINS}
              ORDER BY chosen.is_find DESC, chosen.place, chosen.id"""
    parameters |= {"limit": limit, "offset": offset}
    with (
        store.session() as session,
        session.connection.execute(text(sql), parameters, execution_options={"yield_per": 500}) as rows,
    ):
        yield rows.mappings()


def _source(store: Store, filters: Filters) -> tuple[str, dict[str, Any]]:
    parameters = asdict(filters)
    if filters.search:
        parameters["search"] = store.dialect.search_expression(parse_search(filters.search))
    if filters.since:
        parameters["since"] = filters.since.astimezone(UTC).isoformat("T", "milliseconds")[:-6] + "Z"
    conditions = {
        "f.crawl_id = :crawl_id": True,
        IS_FIND: filters.finds_only,
        "v.category = :category": filters.category,
        """(SELECT host_id FROM _frontier WHERE id = f.id)
           = (SELECT id FROM _hosts WHERE crawl_id = :crawl_id AND name = :host)""": filters.host,
        "v.relevance >= :min_relevance": filters.min_relevance is not None,
        "(f.first_seen_at >= :since OR (SELECT changed_at FROM _pages WHERE id = f.id) >= :since)": (
            filters.since
        ),
    }
    where = " AND ".join(condition for condition, applies in conditions.items() if applies)
    fetches = store.dialect.MATCHING_FETCHES if filters.search else "_fetches f"
    return f"{fetches} LEFT JOIN _verdicts v ON v.id = f.id WHERE {where}", parameters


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
