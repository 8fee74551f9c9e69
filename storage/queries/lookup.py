"""What any crawl in the store knows about a URL."""

import json
from collections.abc import Iterable
from typing import Any

from classifier.page import Page, Summary
from classifier.urls import normalize_url
from classifier.verdict import Alternative, Verdict
from storage.crawling.pages import Pages
from storage.records import unpack_page
from storage.store import Store

# A page answers for the URL that was requested and for those that redirects joined to it.
_PAGE_OF_URL = """
FROM _frontier u
LEFT JOIN _frontier same ON same.id = u.same_as_id
JOIN _pages p ON p.id = COALESCE(same.same_as_id, same.id, u.id)
JOIN _fetches f ON f.id = p.id AND u.role != 'sitemap'
"""


def stored_verdict(store: Store, url: str) -> dict[str, Any] | None:
    """The latest verdict on a URL, in the shape of `Verdict.to_dict`."""
    sql = f"""SELECT u.url, p.title, v.category, v.score, v.method, v.alternatives, v.terms, v.reason, v.model
              {_PAGE_OF_URL} JOIN _verdicts v ON v.id = p.id
              WHERE u.url = :url ORDER BY f.fetched_at DESC, f.id DESC LIMIT 1"""
    with store.session() as session:
        rows = session.rows(sql, url=normalize_url(url))
    if not rows:
        return None
    values = rows[0]._asdict()
    values["alternatives"] = tuple(Alternative(**item) for item in json.loads(values["alternatives"]))
    values["terms"] = tuple(json.loads(values["terms"]))
    return Verdict(**values).to_dict()


def stored_page(store: Store, url: str) -> Page | None:
    """The latest page at a URL, with its links."""
    sql = f"SELECT f.id, f.crawl_id {_PAGE_OF_URL} WHERE u.url = :url ORDER BY f.fetched_at DESC LIMIT 1"
    with store.session() as session:
        rows = session.rows(sql, url=normalize_url(url))
        return Pages(session, rows[0].crawl_id).load(rows[0].id).page if rows else None


def stored_summaries(store: Store, urls: Iterable[str]) -> list[Summary]:
    """The latest summary of each URL that has one, in the order given and under the URL as given."""
    normal = {url: found for url in urls if (found := normalize_url(url))}
    sql = f"SELECT u.url, p.title, p.record {_PAGE_OF_URL} WHERE u.url IN :values ORDER BY f.fetched_at, f.id"
    with store.session() as session:
        latest = {row.url: row for row in session.rows_among(sql, normal.values())}
    return [
        unpack_page(row.title, "", row.record)[0].summary(url)
        for url, key in normal.items()
        if (row := latest.get(key))
    ]
