"""Copies a SQLite store, whole, to PostgreSQL."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import inspect
from sqlalchemy.exc import DBAPIError

from classifier.errors import InputError
from storage import workers
from storage.crawls import count_crawls
from storage.dialects.postgresql_loading import load_table
from storage.locations import is_url
from storage.session import Session
from storage.store import Store, open_store, open_store_to_read

# Each database has its own kind of search index, which the first search fills. No worker is at work.
_NOT_COPIED = {"_search", "_indexed", "_unindexed", "_workers"}


class Copied(NamedTuple):
    location: str
    crawls: int
    pages: int


def copy_store(source_db: str, target_db: str, on_progress: Callable[[int], None]) -> Copied:
    """All or nothing. `on_progress` takes the number of rows so far."""
    if is_url(source_db) or not is_url(target_db):
        raise InputError("Give the path of a SQLite store first, and then a postgresql:// URL.")
    with open_store_to_read(source_db) as source, source.session() as reader, reader.snapshot():
        if running := sorted(workers.running_crawls(reader)):
            raise InputError(f"The crawl {running[0]} is running. Stop it before you copy its store.")
        with open_store(target_db, create=True) as target, target.session() as writer, writer.transaction():
            if count_crawls(writer):
                raise InputError(f"{target.location} holds crawls already. Give an empty database.")
            rows = _Rows(source, reader, on_progress)
            for table, columns in _tables(writer).items():
                writer.call(load_table, table, columns, rows.of(table, columns))
            return Copied(
                target.location, count_crawls(writer), writer.value("SELECT COUNT(*) FROM _fetches")
            )


class _Rows:
    def __init__(self, store: Store, session: Session, on_progress: Callable[[int], None]) -> None:
        self._store = store
        self._session = session
        self._on_progress = on_progress
        self._count = 0

    def of(self, table: str, columns: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        try:
            with self._session.stream(f"SELECT {', '.join(columns)} FROM {table}") as rows:
                for row in rows:
                    yield tuple(row.values())
                    self._count += 1
                    self._on_progress(self._count)
        except DBAPIError as error:  # Or the target would get the blame.
            raise self._store.explain(error) from error


def _tables(session: Session) -> dict[str, list[str]]:
    """Skimhound's tables, with their columns. A user's own lack the underscore."""
    return {
        table: [column["name"] for column in columns]
        for (_, table), columns in inspect(session.connection).get_multi_columns().items()
        if table.startswith("_") and table not in _NOT_COPIED
    }
