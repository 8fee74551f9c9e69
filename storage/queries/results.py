"""What the reading commands show. Rows are those of the public views, so plain SQL can get them too."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from itertools import islice
from typing import Any

from classifier.errors import InputError
from storage.search import parse_search, update_index
from storage.session import Rows, Session, timestamp
from storage.store import Store
from storage.views import IS_FIND, RESULT_COLUMNS, RESULT_JOINS
from storage.workers import running_crawls

CORPUS_COLUMNS = ("url", "title", "label", "relevance", "fetched_at", "text")

_NAMES_IN_MESSAGE = 20


@dataclass(frozen=True)
class Selection:
    crawl: str | int
    """Its name, or its id."""
    on_topic_only: bool = False
    finds_only: bool = False
    category: str | None = None
    host: str | None = None
    search: str | None = None
    """As the user typed it."""
    min_relevance: float | None = None
    since: datetime | None = None
    """First seen or changed at this moment or later."""
    vanished_only: bool = False
    """With it, `since` is about when they vanished."""
    limit: int | None = None
    offset: int = 0


def list_crawls(store: Store) -> tuple[list[str], list[dict[str, Any]]]:
    """The columns and the rows of the `crawls` view, latest first. Unlike it, they tell a killed crawl."""
    with store.session() as session:
        # Before and after, or a crawl that ends or begins meanwhile would seem killed.
        running = running_crawls(session)
        with session.snapshot(), session.stream("SELECT * FROM crawls") as rows:
            crawls = list(rows)
        running |= running_crawls(session)
    for crawl in crawls:
        if crawl["stop_reason"] is None and crawl["name"] not in running:
            crawl.update(state="stopped", stop_reason="killed")
    return rows.columns, crawls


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
    sql = """SELECT DISTINCT v.category FROM _fetches f JOIN _verdicts v ON v.id = f.id
             JOIN _crawls c ON c.id = f.crawl_id
             WHERE c.name = :crawl AND v.category IS NOT NULL ORDER BY 1"""
    with store.session() as session:
        categories: list[str] = [category for (category,) in session.rows(sql, crawl=crawl)]
    for category in categories:
        if category.casefold() == typed.strip().casefold():
            return category
    known = ", ".join(categories) or "none"
    raise InputError(f'No page of this crawl has the category "{typed}". Its pages have: {known}.')


def count_results(store: Store, selection: Selection, *, index_first: bool = True) -> int:
    """Whatever its limit and offset."""
    with store.session() as session:
        source, parameters = _source(session, selection, index_first)
        return int(session.value(f"SELECT COUNT(*) FROM {source}", **parameters))


@contextmanager
def read_results(
    store: Store, selection: Selection, *more_columns: str, index_first: bool = True
) -> Iterator[Rows]:
    """Stream rows of the `results` view: finds first, then by relevance or by the match to a search.

    Without `index_first`, a search writes nothing, and sees only what is indexed so far.
    """
    with store.session() as session:
        source, parameters = _source(session, selection, index_first)
        order = (
            "COALESCE(-v.relevance, 1)"
            if selection.search is None
            else store.dialect.full_text.BEST_MATCH_FIRST
        )
        # The rows are chosen first, so that only those are joined to their pages.
        sql = f"""SELECT {", ".join([RESULT_COLUMNS, *more_columns])}
                  FROM (SELECT f.id, {IS_FIND} AS is_find, {order} AS place FROM {source}
                        ORDER BY 2 DESC, 3, 1 LIMIT :limit OFFSET :offset) chosen
                  JOIN _fetches f ON f.id = chosen.id {RESULT_JOINS}
                  ORDER BY chosen.is_find DESC, chosen.place, chosen.id"""
        with session.snapshot(), session.stream(sql, **parameters) as rows:
            yield rows


@contextmanager
def read_corpus(store: Store, selection: Selection) -> Iterator[Iterator[dict[str, Any]]]:
    """Stream the selection's finds that have text, each text once, labelled with their category."""

    def distinct(rows: Rows) -> Iterator[dict[str, Any]]:
        seen = set()
        for row in rows:
            words = " ".join((row["text"] or "").split())
            if words and (digest := hashlib.sha256(words.encode()).digest()) not in seen:
                seen.add(digest)
                yield {name: row[name] for name in CORPUS_COLUMNS}

    finds = replace(selection, finds_only=True, limit=None)
    with read_results(store, finds, "p.text", "v.category AS label") as rows:
        yield islice(distinct(rows), selection.limit)


@contextmanager
def read_documents(store: Store, crawl: str) -> Iterator[Rows]:
    """Stream rows of the `documents` view, best rank first."""
    sql = "SELECT * FROM documents WHERE crawl = :crawl ORDER BY rank DESC, url"
    with store.session() as session, session.snapshot(), session.stream(sql, crawl=crawl) as rows:
        yield rows


def _source(session: Session, selection: Selection, index_first: bool) -> tuple[str, dict[str, Any]]:
    """What follows FROM, and its parameters."""
    crawl_id = (
        ":crawl" if isinstance(selection.crawl, int) else "(SELECT id FROM _crawls WHERE name = :crawl)"
    )
    parameters = asdict(selection) | {"limit": sys.maxsize if selection.limit is None else selection.limit}
    fetches = "_fetches f"
    if selection.search is not None:
        parameters |= session.dialect.full_text.search_parameters(parse_search(selection.search))
        if index_first:
            name = session.value(f"SELECT name FROM _crawls WHERE id = {crawl_id}", crawl=selection.crawl)
            update_index(session, name)
        fetches = session.dialect.full_text.MATCHING_FETCHES
    if selection.since is not None:
        parameters["since"] = timestamp(selection.since)
    is_on_host = f"""(SELECT host_id FROM _frontier WHERE id = f.id)
                     = (SELECT id FROM _hosts WHERE crawl_id = {crawl_id} AND name = :host)"""
    conditions = {
        f"f.crawl_id = {crawl_id}": True,
        "v.on_topic": selection.on_topic_only,
        IS_FIND: selection.finds_only,
        "v.category = :category": selection.category is not None,
        is_on_host: selection.host is not None,
        "v.relevance >= :min_relevance": selection.min_relevance is not None,
        "(f.first_seen_at >= :since OR (SELECT changed_at FROM _pages WHERE id = f.id) >= :since)": (
            selection.since is not None and not selection.vanished_only
        ),
        "f.vanished_at IS NOT NULL": selection.vanished_only,
        "f.vanished_at >= :since": selection.since is not None and selection.vanished_only,
    }
    where = " AND ".join(condition for condition, applies in conditions.items() if applies)
    return f"{fetches} LEFT JOIN _verdicts v ON v.id = f.id WHERE {where}", parameters
