"""What the reading commands show. It all comes from the public views, so plain SQL can get it too."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import MappingResult, text

from classifier.errors import InputError
from storage.store import Store

_NAMES_IN_MESSAGE = 20


@dataclass(frozen=True)
class Selection:
    crawl: str
    on_topic_only: bool = False
    category: str | None = None
    limit: int | None = None


def list_crawls(store: Store) -> tuple[list[str], list[dict[str, Any]]]:
    """The columns and the rows of the `crawls` view, latest first."""
    with store.session() as session:
        rows = session.connection.execute(text("SELECT * FROM crawls")).mappings()
        return list(rows.keys()), [dict(row) for row in rows]


def choose_crawl(store: Store, name: str | None) -> dict[str, Any]:
    """The row of the named crawl, or of the latest."""
    _, crawls = list_crawls(store)
    if not crawls:
        raise InputError(f"{store.location} holds no crawl yet. Start one with `skimhound crawl`.")
    for crawl in crawls:
        if name in (None, crawl["name"]):
            return crawl
    known = ", ".join(crawl["name"] for crawl in crawls[:_NAMES_IN_MESSAGE])
    raise InputError(f'There is no crawl named "{name}" in {store.location}. The latest are: {known}.')


def choose_category(store: Store, crawl: str, typed: str) -> str:
    """The category as the crawl spells it."""
    sql = "SELECT DISTINCT category FROM results WHERE crawl = :crawl AND category IS NOT NULL ORDER BY 1"
    with store.session() as session:
        categories: list[str] = [category for (category,) in session.rows(sql, crawl=crawl)]
    for category in categories:
        if category.casefold() == typed.strip().casefold():
            return category
    known = ", ".join(categories) or "none"
    raise InputError(f'No page of this crawl has the category "{typed}". Its pages have: {known}.')


@contextmanager
def read_results(store: Store, selection: Selection) -> Iterator[MappingResult]:
    """Stream rows of the `results` view, most relevant first."""
    sql = "SELECT * FROM results WHERE crawl = :crawl"
    if selection.on_topic_only:
        sql += " AND on_topic"
    if selection.category is not None:
        sql += " AND category = :category"
    sql += " ORDER BY relevance DESC NULLS LAST, fetched_at, url"
    if selection.limit is not None:
        sql += " LIMIT :limit"
    with (
        store.session() as session,
        session.connection.execute(text(sql), vars(selection), execution_options={"yield_per": 500}) as rows,
    ):
        yield rows.mappings()
