"""Copies a SQLite store, whole, to PostgreSQL."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from itertools import count
from typing import Any, NamedTuple

from sqlalchemy import Table, column, func, select
from sqlalchemy.exc import DBAPIError

from classifier.errors import InputError
from storage import tables, workers
from storage.crawls import count_crawls
from storage.locations import is_url
from storage.store import open_store, open_store_untouched

# Each database has its own kind of search index, which the first search fills. No worker is at work.
_NOT_COPIED = (tables.indexed, tables.unindexed, tables.workers)


class Copied(NamedTuple):
    location: str
    crawls: int
    pages: int


def copy_store(source_db: str, target_db: str, on_progress: Callable[[int], None]) -> Copied:
    """All or nothing. `on_progress` takes the number of rows so far."""
    if is_url(source_db) or not is_url(target_db):
        raise InputError("Give the path of a SQLite store first, and then a postgresql:// URL.")
    counter = count(1)

    def rows_of(table: Table) -> Generator[Sequence[Any]]:
        try:
            # With no types, as the target is to judge the values.
            with reader.stream(select(*(column(own.name) for own in table.c)).select_from(table)) as rows:
                for row in rows:
                    yield row
                    on_progress(next(counter))
        except DBAPIError as error:  # Or the target would get the blame.
            raise source.explain(error) from error

    with open_store_untouched(source_db) as source, source.session() as reader, reader.snapshot():
        if running := sorted(workers.running_crawls(reader)):
            raise InputError(f"The crawl {running[0]} is running. Stop it before you copy its store.")
        with open_store(target_db, create=True) as target, target.session() as writer, writer.transaction():
            from storage.dialects.postgresql import load_table  # Opening the target has found psycopg.

            if count_crawls(writer):
                raise InputError(f"{target.location} holds crawls already. Give an empty database.")
            for table in tables.metadata.tables.values():
                if table not in _NOT_COPIED:
                    with closing(rows_of(table)) as rows:
                        writer.call(load_table, table.name, table.c.keys(), rows)
            pages = writer.execute(select(func.count()).select_from(tables.fetches)).scalar_one()
            return Copied(target.location, count_crawls(writer), pages)
