"""What the reading commands show. Rows are those of the public views, so plain SQL can get them too."""

import hashlib
import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    ColumnElement,
    CursorResult,
    Integer,
    case,
    cast,
    func,
    literal,
    select,
)

from classifier.errors import InputError
from storage.search import parse_search, update_index
from storage.session import Session, timestamp
from storage.sql import AnySelect, OrderedJoin, constant
from storage.store import Store
from storage.tables import (
    IS_FIND,
    IS_LIVE_FIND,
    JUDGED,
    crawls,
    fetches,
    frontier,
    hosts,
    id_of_crawl,
    indexed,
    is_page,
    pages,
    verdicts,
)
from storage.views import CRAWLS, DOCUMENTS, results_of
from storage.workers import running_crawls

_NAMES_IN_MESSAGE = 20
_EXCERPT_CHARACTERS = 240
_LEAD_IN_CHARACTERS = 60
# Only the start of a long text is read for its excerpt.
_OPENING = func.substr(pages.c.text, 1, 30_000).label("excerpt")


@dataclass(frozen=True)
class Selection:
    crawl: str | int
    """Its name, or its id."""
    on_topic_only: bool = False
    finds_only: bool = False
    category: str | None = None
    kind: str | None = None
    languages: Sequence[str] = ()
    """ISO 639-1 codes, of which a page must have one."""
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
    url: str | None = None


class Rows:
    """Dicts, which are fetched a few at a time."""

    def __init__(self, result: CursorResult[*tuple[Any, ...]]) -> None:
        self._result = result
        self.columns = [str(name) for name in result.keys()]  # noqa: SIM118

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for rows in self._result.partitions():
            yield from (dict(zip(self.columns, row, strict=True)) for row in rows)


def list_crawls(store: Store) -> tuple[list[str], list[dict[str, Any]]]:
    """The columns and the rows of the `crawls` view, latest first. Unlike it, they tell a killed crawl."""
    with store.session() as session:
        # Before and after, or a crawl that ends or begins meanwhile would seem killed.
        running = running_crawls(session)
        with _stream(session, CRAWLS) as rows:
            found = list(rows)
        running |= running_crawls(session)
    for crawl in found:
        if crawl["stop_reason"] is None and crawl["name"] not in running:
            crawl.update(state="stopped", stop_reason="killed")
    return rows.columns, found


def choose_crawl(store: Store, name: str | None) -> dict[str, Any]:
    """The row of the named crawl, or of the latest."""
    _, found = list_crawls(store)
    if not found:
        raise InputError(f"{store.location} holds no crawl yet. Start one with `skimhound crawl`.")
    for crawl in found:
        if name in (None, crawl["name"]):
            return crawl
    known = ", ".join(crawl["name"] for crawl in found[:_NAMES_IN_MESSAGE])
    raise InputError(f'There is no crawl named "{name}" in {store.location}. The latest are: {known}.')


def choose_category(store: Store, crawl: str, typed: str) -> str:
    """The category as the crawl spells it."""
    is_judged = verdicts.c.category.is_not(None) & (fetches.c.crawl_id == id_of_crawl(crawl))
    names = select(verdicts.c.category).distinct().select_from(JUDGED).where(is_judged)
    with store.session() as session:
        categories: list[str] = sorted(session.execute(names).scalars())
    for category in categories:
        if category.casefold() == typed.strip().casefold():
            return category
    known = ", ".join(categories) or "none"
    raise InputError(f'No page of this crawl has the category "{typed}". Its pages have: {known}.')


def count_results(store: Store, selection: Selection, *, index_first: bool = True) -> int:
    """Whatever its limit and offset."""
    with store.session() as session:
        chosen, _ = _chosen(session, selection, index_first)
        return int(session.execute(chosen.add_columns(func.count())).scalar_one())


@contextmanager
def read_results(
    store: Store, selection: Selection, *more_columns: ColumnElement[Any], index_first: bool = True
) -> Iterator[Rows]:
    """Stream rows of the `results` view: finds first, live ones before the vanished, and then the best.

    Without `index_first`, a search writes nothing, and sees only what is indexed so far.
    """
    with store.session() as session:
        selected, place = _chosen(session, selection, index_first)
        standing = case((IS_LIVE_FIND, constant(0)), (IS_FIND, constant(1)), else_=constant(2)).label(
            "standing"
        )
        place = place.label("place")
        # The rows are chosen first, so that only those are joined to their pages.
        chosen = (
            selected.add_columns(fetches.c.id, standing, place)
            .order_by(standing, place, fetches.c.id)
            .limit(literal(sys.maxsize if selection.limit is None else selection.limit, BigInteger))
            .offset(literal(selection.offset, BigInteger))
            .subquery("chosen")
        )
        found = results_of(chosen.join(fetches, fetches.c.id == chosen.c.id)).add_columns(*more_columns)
        with _stream(session, found.order_by(chosen.c.standing, chosen.c.place, chosen.c.id)) as rows:
            yield rows


def list_pages(store: Store, selection: Selection) -> list[dict[str, Any]]:
    """Rows of the `results` view, each with an excerpt of its text. A search sees what is indexed so far."""
    words = [phrase.words[0] for phrase in parse_search(selection.search)] if selection.search else []
    with read_results(store, selection, _OPENING, index_first=False) as rows:
        return [
            _typed(row) | {"excerpt": excerpt_of(row["excerpt"] or "", row["title"] or "", words)}
            for row in rows
        ]


def read_pages(store: Store, selection: Selection, contents: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Rows of the `results` view. Their `contents` are None where no page was read."""
    with stream_pages(store, selection, contents) as rows:
        return list(rows)


@contextmanager
def stream_pages(
    store: Store, selection: Selection, contents: Sequence[str], *, index_first: bool = True
) -> Iterator[Iterator[dict[str, Any]]]:
    def page(row: dict[str, Any]) -> dict[str, Any]:
        row = _typed(_with_markdown(row))
        return row if "text" in contents else {name: row[name] for name in row if name != "text"}

    with read_results(store, selection, *_content_columns(contents), index_first=index_first) as rows:
        yield map(page, rows)


def _typed(row: dict[str, Any]) -> dict[str, Any]:
    """With real booleans and lists."""
    flags = {name: bool(row[name]) for name in ("on_topic", "is_listing", "is_find", "is_probe")}
    return row | flags | {name: json.loads(row[name] or "[]") for name in ("terms", "alternatives")}


def _content_columns(contents: Sequence[str]) -> list[ColumnElement[Any]]:
    return [pages.c.text, pages.c.structure] if "markdown" in contents else [pages.c.text] * bool(contents)


def _with_markdown(row: dict[str, Any]) -> dict[str, Any]:
    """In place of its `structure`, if that was asked for."""
    if "structure" in row:
        from classifier.markdown import to_markdown
        from storage.structure import unpack_structure

        packed, text = row.pop("structure"), row["text"]
        row["markdown"] = None if text is None else to_markdown(unpack_structure(packed, text), text)
    return row


def corpus_columns(contents: Sequence[str]) -> tuple[str, ...]:
    """`contents` are "text", "markdown" or both."""
    return (
        "url",
        "title",
        "label",
        "relevance",
        "fetched_at",
        *contents,
        "kind",
        "published_at",
        "author",
        "vanished_at",
        "language",
    )


@contextmanager
def read_corpus(
    store: Store, selection: Selection, contents: Sequence[str] = ("text",)
) -> Iterator[Iterator[dict[str, Any]]]:
    """Stream the selection's finds that have text, each text once, labelled with their category."""
    names, columns = (
        corpus_columns(contents),
        [*_content_columns(contents), verdicts.c.category.label("label")],
    )

    def distinct(rows: Rows) -> Iterator[dict[str, Any]]:
        seen = set()
        for row in rows:
            words = " ".join((row["text"] or "").split())
            if words and (digest := hashlib.sha256(words.encode()).digest()) not in seen:
                seen.add(digest)
                row = _with_markdown(row)
                yield {name: row[name] for name in names}

    finds = replace(selection, finds_only=True, limit=None)
    with read_results(store, finds, *columns) as rows:
        yield islice(distinct(rows), selection.limit)


@contextmanager
def read_documents(store: Store, crawl: str, since: datetime | None = None) -> Iterator[Rows]:
    """Stream rows of the `documents` view, best first. With `since`, those that are new or changed."""
    found = DOCUMENTS.where(crawls.c.name == crawl).order_by(None)
    if since:
        moment, own = timestamp(since), pages.alias("own")
        # A document that is read for the first time has not changed.
        has_changed = select(own.c.id).where(
            own.c.id == fetches.c.id, own.c.changed_at >= moment, own.c.changed_at > fetches.c.first_seen_at
        )
        found = found.where((frontier.c.first_seen_at >= moment) | has_changed.correlate(fetches).exists())
    columns = DOCUMENTS.selected_columns
    in_order = found.order_by(func.coalesce(columns.relevance, columns.rank).desc(), frontier.c.url)
    with store.session() as session, _stream(session, in_order) as rows:
        yield rows


@contextmanager
def _stream(session: Session, statement: AnySelect) -> Iterator[Rows]:
    """Flags come as 1 and 0 from both databases."""
    columns = (
        cast(column, Integer).label(name) if isinstance(column.type, Boolean) else column
        for name, column in statement.selected_columns.items()
    )
    with session.snapshot(), session.stream(statement.with_only_columns(*columns)) as result:
        yield Rows(result)


def _chosen(
    session: Session, selection: Selection, index_first: bool
) -> tuple[AnySelect, ColumnElement[Any]]:
    """The selection's fetches and verdicts, with no columns yet; and a value that puts the best first."""
    source = JUDGED
    place: ColumnElement[Any] = func.coalesce(-verdicts.c.relevance, constant(1))
    if selection.search is not None:
        matches, place = session.dialect.full_text.matches(parse_search(selection.search))
        if index_first:
            update_index(session, selection.crawl)
        # In another order, the search may be run once for each page.
        matching = OrderedJoin(matches, fetches, fetches.c.id == indexed.c.page_id)
        source = matching.outerjoin(verdicts, verdicts.c.id == fetches.c.id)
    return select().select_from(source).where(*_conditions(selection)), place


def _conditions(selection: Selection) -> Iterator[ColumnElement[bool]]:
    crawl_id = id_of_crawl(selection.crawl)
    since = selection.since and timestamp(selection.since)
    yield fetches.c.crawl_id == crawl_id
    if selection.url is not None:
        at_url = select(frontier.c.id).where(frontier.c.crawl_id == crawl_id, frontier.c.url == selection.url)
        yield fetches.c.id.in_(at_url.where(is_page()).correlate(None))
    if selection.on_topic_only:
        yield verdicts.c.on_topic
    if selection.finds_only:
        yield IS_FIND
    if selection.category is not None:
        yield verdicts.c.category == selection.category
    if selection.kind is not None:
        yield verdicts.c.kind == selection.kind
    if selection.languages:
        yield verdicts.c.language.in_(selection.languages)
    if selection.host is not None:
        host = select(hosts.c.id).where(hosts.c.crawl_id == crawl_id, hosts.c.name == selection.host)
        yield _of_fetch(frontier.c.host_id) == host.scalar_subquery()
    if selection.min_relevance is not None:
        yield verdicts.c.relevance >= selection.min_relevance
    if selection.vanished_only:
        yield fetches.c.vanished_at >= since if since else fetches.c.vanished_at.is_not(None)
    elif since:
        yield (fetches.c.first_seen_at >= since) | (_of_fetch(pages.c.changed_at) >= since)


def _of_fetch(column: Any) -> ColumnElement[Any]:
    """Unlike a join, it is looked up only for the rows that need it."""
    return select(column).where(column.table.c.id == fetches.c.id).scalar_subquery()


def excerpt_of(whole: str, title: str, words: list[str]) -> str:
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
