"""What any crawl in the store knows about a URL."""

import json
from collections.abc import Iterable
from typing import Any

from sqlalchemy import func, select

from classifier.page import Page, Summary
from classifier.urls import normalize_url
from classifier.verdict import Alternative, Verdict
from storage.crawl.pages import load_page, unpack_page
from storage.sql import among
from storage.store import Store
from storage.tables import fetches, frontier, is_page, pages, verdicts

_same = frontier.alias("same")
# A page answers for the URL that was requested and for those that redirects joined to it.
_PAGE_OF_URL = (
    select(frontier.c.url, pages.c.title)
    .outerjoin_from(frontier, _same, _same.c.id == frontier.c.same_as_id)
    .join(pages, pages.c.id == func.coalesce(_same.c.same_as_id, _same.c.id, frontier.c.id))
    .join(fetches, fetches.c.id == pages.c.id)
    .where(among(frontier.c.url, "urls"), is_page())
    .order_by(fetches.c.fetched_at.desc(), fetches.c.id.desc())
)
_VERDICT = _PAGE_OF_URL.join(verdicts, verdicts.c.id == pages.c.id).add_columns(
    *verdicts.c["category", "score", "method", "alternatives", "terms", "reason", "model"],
    *verdicts.c["kind", "language"],
    *pages.c["published_at", "author"],
)
_RECORD = _PAGE_OF_URL.add_columns(fetches.c.id, fetches.c.crawl_id, pages.c.record)


def stored_verdict(store: Store, url: str) -> dict[str, Any] | None:
    """The latest verdict on a URL, in the shape of `Verdict.to_dict`."""
    with store.session() as session:
        row = session.execute(_VERDICT, {"urls": [normalize_url(url) or ""]}).first()
    if row is None:
        return None
    values = row._asdict()
    values["alternatives"] = tuple(Alternative(**item) for item in json.loads(values["alternatives"]))
    values["terms"] = tuple(json.loads(values["terms"]))
    return Verdict(**values).to_dict()


def stored_page(store: Store, url: str) -> Page | None:
    """The latest page at a URL, with its links."""
    with store.session() as session:
        row = session.execute(_RECORD, {"urls": [normalize_url(url) or ""]}).first()
        return load_page(session, row.id).page if row else None


def stored_summaries(store: Store, urls: Iterable[str]) -> list[Summary]:
    """The latest summary of each URL that has one, in the order given and under the URL as given."""
    normal = {url: found for url in urls if (found := normalize_url(url))}
    with store.session() as session:
        latest = {row.url: row for row in reversed(session.execute(_RECORD, {"urls": normal.values()}).all())}
    return [
        unpack_page(row.title, "", row.record)[0].summary(url)
        for url, key in normal.items()
        if (row := latest.get(key))
    ]
