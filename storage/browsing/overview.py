"""Crawls at a glance."""

import json
from typing import Any

from storage.queries.results import list_crawls
from storage.session import Session
from storage.store import Store
from storage.views import IS_FIND

_CURVE_POINTS = 200
_TOP_SITES = 50

_COUNTS = f"COUNT(*) AS pages, COUNT(*) FILTER (WHERE {IS_FIND}) AS finds"
_JUDGED = "_fetches f LEFT JOIN _verdicts v ON v.id = f.id"

_CATEGORIES = f"""
SELECT v.category AS name, {_COUNTS}, COUNT(*) FILTER (WHERE f.error IS NOT NULL OR f.status >= 400) AS failed
FROM {_JUDGED} WHERE f.crawl_id = :crawl GROUP BY 1 ORDER BY 2 DESC, 1
"""

# Unlike `list_sites`, this leaves out the hosts that are only linked to, and so reads no links.
_SITES = f"""
SELECT h.name, totals.pages, totals.finds, COUNT(*) OVER () AS hosts
FROM (SELECT u.host_id, {_COUNTS} FROM {_JUDGED} JOIN _frontier u ON u.id = f.id
      WHERE f.crawl_id = :crawl GROUP BY 1) totals
JOIN _hosts h ON h.id = totals.host_id
ORDER BY 3 DESC, 2 DESC, 1 LIMIT {_TOP_SITES}
"""

_FINDS_IN_ORDER = f"SELECT {IS_FIND} FROM {_JUDGED} WHERE f.crawl_id = :crawl ORDER BY f.first_seen_at, f.id"


def crawl_id_of(store: Store, name: str) -> int | None:
    with store.session() as session:
        crawl_id: int | None = session.value("SELECT id FROM _crawls WHERE name = :name", name=name)
    return crawl_id


def watched_crawls(store: Store) -> list[dict[str, Any]]:
    """Rows of the `crawls` view with budgets."""
    with store.session() as session:
        options = dict(session.rows("SELECT name, options FROM _crawls"))
    return [
        crawl
        | {
            "seeds": json.loads(crawl["seeds"]),
            "max_pages": json.loads(options[crawl["name"]]).get("max_pages"),
        }
        for crawl in list_crawls(store)[1]
        if crawl["name"] in options
    ]


def overview(store: Store, crawl_id: int) -> dict[str, Any]:
    with store.session() as session:
        categories = session.rows(_CATEGORIES, crawl=crawl_id)
        sites = session.rows(_SITES, crawl=crawl_id)
        curve = _harvest_curve(session, crawl_id)
    return {
        "pages": curve[-1][0],
        "finds": curve[-1][1],
        "failed": sum(row.failed for row in categories),
        "hosts": sites[0].hosts if sites else 0,
        "curve": curve,
        "categories": [_share(row) for row in categories if row.name is not None],
        "sites": [_share(row) for row in sites],
    }


def _harvest_curve(session: Session, crawl_id: int) -> list[tuple[int, int]]:
    """Pairs of pages and finds so far, from (0, 0) to the totals."""
    is_find = [row[0] for row in session.rows(_FINDS_IN_ORDER, crawl=crawl_id)]
    step = len(is_find) // _CURVE_POINTS + 1
    curve = [(0, 0)]
    for start in range(0, len(is_find), step):
        stretch = is_find[start : start + step]
        curve.append((start + len(stretch), curve[-1][1] + sum(stretch)))
    return curve


def _share(row: Any) -> dict[str, Any]:
    return {"name": row.name, "pages": row.pages, "finds": row.finds}
