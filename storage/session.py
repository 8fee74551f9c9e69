"""One connection, for code that runs many small statements."""

from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from storage.dialects.base import Dialect

_T = TypeVar("_T")

_ROWS_IN_FETCH = 200


def timestamp(moment: datetime | None = None) -> str:
    """A moment, or else the present, as the store writes it."""
    in_utc = moment.astimezone(UTC) if moment else datetime.now(UTC)
    return in_utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Rows:
    """Dicts, which are fetched a few at a time."""

    def __init__(self, cursor: Any) -> None:
        self._cursor = cursor
        self.columns: list[str] = [column[0] for column in cursor.description]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        while rows := self._cursor.fetchmany(_ROWS_IN_FETCH):
            yield from (dict(zip(self.columns, row, strict=True)) for row in rows)


class Session:
    """Statements go straight to the driver's cursor: SQLAlchemy's result objects cost more than they do."""

    def __init__(self, connection: Connection, dialect: Dialect) -> None:
        self.connection = connection
        self.dialect = dialect
        self._cursor: Any = connection.connection.cursor()
        self._driver_error: type[Exception] = connection.dialect.loaded_dbapi.Error
        self._row_makers: dict[str, Any] = {}

    @contextmanager
    def transaction(self, crawl_id: int | None = None, *, shared: bool = False) -> Iterator[None]:
        """It holds the lock of one crawl, or else that of the store, which no crawl's lock waits for.

        With a shared lock, a long wait for any other ends as a conflict. SQLite has one lock for all.
        """
        try:
            self.call(self.dialect.begin_write, crawl_id, shared)
            yield
            self.call(_commit)
        except BaseException:
            self._roll_back()
            raise

    def lock_crawl(self, crawl_id: int) -> None:
        """In a transaction that holds the store's lock, take a crawl's too. Call it before any write."""
        self.call(self.dialect.lock_crawl, crawl_id)

    def lock_hosts(self, host_ids: Iterable[int]) -> None:
        """Until the transaction ends. They are taken in one order, so two calls cannot deadlock."""
        self.call(self.dialect.lock_hosts, host_ids)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """For reading: it sees the store as it was at one moment."""
        try:
            self.run(self.dialect.BEGIN_SNAPSHOT)
            yield
        finally:
            self._roll_back()

    def reconnect(self) -> None:
        """One try at a fresh connection. A worker must then rejoin its crawl."""
        self.connection.invalidate()
        self.connection.rollback()
        self._cursor = self.connection.connection.cursor()

    def run(self, sql: str, /, **parameters: Any) -> None:
        self._execute(self._cursor.execute, sql, parameters)

    def run_many(self, sql: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if len(rows) > 1:
            self._execute(self._cursor.executemany, sql, rows)
        elif rows:
            self._execute(self._cursor.execute, sql, rows[0])

    def rows(self, sql: str, /, **parameters: Any) -> Sequence[Any]:
        """Named tuples."""
        rows = self._execute(self._fetch, sql, parameters)
        if not rows:
            return ()
        if sql not in self._row_makers:
            self._row_makers[sql] = _row_maker(tuple(column[0] for column in self._cursor.description))
        return list(map(self._row_makers[sql], rows))

    def rows_among(self, sql: str, values: Iterable[int | str], /, **parameters: Any) -> Sequence[Any]:
        """For a statement that says `IN :values`."""
        return self.rows(sql, values=self.dialect.pack(values), **parameters)

    def tuples(self, sql: str, /, **parameters: Any) -> Sequence[Any]:
        """Cheaper than `rows`."""
        rows: Sequence[Any] = self._execute(self._fetch, sql, parameters)
        return rows

    def tuples_among(self, sql: str, values: Iterable[int | str], /, **parameters: Any) -> Sequence[Any]:
        return self.tuples(sql, values=self.dialect.pack(values), **parameters)

    def value(self, sql: str, /, **parameters: Any) -> Any:
        rows = self._execute(self._fetch, sql, parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def stream(self, sql: str, /, **parameters: Any) -> Iterator[Rows]:
        """Call it in a snapshot."""
        try:
            with closing(self.dialect.streaming_cursor(self._cursor)) as cursor:
                cursor.execute(self.dialect.translate(sql), parameters)
                yield Rows(cursor)
        except self._driver_error as error:
            raise self._failure(sql, error) from error

    def call(self, function: Callable[..., _T], *arguments: Any) -> _T:
        """For a function that takes the driver's cursor first."""
        try:
            return function(self._cursor, *arguments)
        except self._driver_error as error:
            raise self._failure(None, error) from error

    def _fetch(self, sql: str, parameters: Mapping[str, Any]) -> Any:
        cursor = self._cursor.execute(sql, parameters)
        # Only psycopg has `rownumber`, which is None after a statement that gives no rows.
        return () if getattr(cursor, "rownumber", 0) is None else cursor.fetchall()

    def _execute(self, method: Callable[[str, Any], Any], sql: str, parameters: Any) -> Any:
        try:
            return method(self.dialect.translate(sql), parameters)
        except self._driver_error as error:
            raise self._failure(sql, error) from error

    def _failure(self, sql: str | None, error: Exception) -> Exception:
        if self.dialect.failure_kind(error) == "disconnected":
            self.connection.invalidate()
        return DBAPIError.instance(sql, None, error, self._driver_error)

    def _roll_back(self) -> None:
        with suppress(DBAPIError):  # A lost connection has rolled back by itself.
            self.call(lambda cursor: cursor.connection.rollback())


def _commit(cursor: Any) -> None:
    cursor.connection.commit()


@lru_cache(maxsize=256)
def _row_maker(names: tuple[str, ...]) -> Any:
    return namedtuple("Row", names, rename=True)._make  # type: ignore[attr-defined]
