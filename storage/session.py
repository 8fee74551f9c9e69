"""One connection to a store, with its transactions and locks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import Connection, CursorResult, Executable, Table
from sqlalchemy.exc import DBAPIError

from storage.dialects.base import Dialect

_T = TypeVar("_T")
_Values = Mapping[str, Any]


def timestamp(moment: datetime | None = None) -> str:
    """A moment, or else the present, as the store writes it."""
    in_utc = moment.astimezone(UTC) if moment else datetime.now(UTC)
    return in_utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Session:
    """Write only inside `transaction`. Outside one, each statement sees the store as it is then."""

    def __init__(self, connection: Connection, dialect: Dialect) -> None:
        self.connection = connection
        self.dialect = dialect
        self._cursor: Any = connection.connection.cursor()
        self._driver = connection.dialect.loaded_dbapi

    def execute(
        self, statement: Executable, parameters: _Values | Sequence[_Values] | None = None
    ) -> CursorResult[*tuple[Any, ...]]:
        """With a list of parameters, which must not be empty, it runs once for each."""
        # SQLAlchemy would connect again unasked, and the worker would go on without its lock.
        if self.connection.invalidated:
            raise self._failure(self._driver.OperationalError("the connection is lost"))
        return self.connection.execute(statement, parameters)

    def stream(self, statement: Executable) -> CursorResult[*tuple[Any, ...]]:
        """Rows that are fetched a few at a time. Call it in a snapshot, and close the result there."""
        return self.execute(statement.execution_options(yield_per=200))

    def insert_new(self, table: Table, rows: Sequence[_Values]) -> None:
        """Rows that the table has already, by any of its unique keys, are left as they are."""
        if rows:
            self.execute(_insert(self.dialect.insert, table, ()), rows)

    def upsert(self, table: Table, rows: Sequence[_Values], changing: tuple[str, ...]) -> None:
        """Of a row whose primary key is there already, only the columns in `changing` are written."""
        if rows:
            self.execute(_insert(self.dialect.insert, table, changing), rows)

    @contextmanager
    def transaction(self, crawl_id: int | None = None, *, shared: bool = False) -> Iterator[None]:
        """It holds the lock of one crawl, or else that of the store, which no crawl's lock waits for.

        With a shared lock, a long wait for any other ends as a conflict. SQLite has one lock for all.
        """
        try:
            self._begin(self.dialect.begin_write, crawl_id, shared)
            yield
            self.connection.commit()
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
            self._begin(self.dialect.begin_snapshot)
            yield
        finally:
            self._roll_back()

    def reconnect(self) -> None:
        """One try at a fresh connection. A worker must then rejoin its crawl."""
        self.connection.invalidate()
        self.connection.rollback()
        self._cursor = self.connection.connection.cursor()

    def call(self, function: Callable[..., _T], *arguments: Any) -> _T:
        """For a dialect's locks and bulk loading, which take the driver's cursor first."""
        try:
            return function(self._cursor, *arguments)
        except self._driver.Error as error:
            raise self._failure(error) from error

    def _begin(self, begin: Callable[..., None], *arguments: Any) -> None:
        self.call(begin, *arguments)
        if not self.connection.in_transaction():
            self.connection.begin()

    def _roll_back(self) -> None:
        with suppress(DBAPIError):  # A lost connection has rolled back by itself.
            self.connection.rollback()
        # SQLAlchemy does not tell the driver after a failed commit, or of a lock that was not granted.
        with suppress(DBAPIError):
            self.call(lambda cursor: cursor.connection.rollback())

    def _failure(self, error: Exception) -> Exception:
        if self.dialect.failure_kind(error) == "disconnected":
            self.connection.invalidate()
        return DBAPIError.instance(None, None, error, self._driver.Error)


@cache
def _insert(insert: Callable[[Table], Any], table: Table, changing: tuple[str, ...]) -> Any:
    statement = insert(table).inline()
    if not changing:
        return statement.on_conflict_do_nothing()
    changes = {name: statement.excluded[name] for name in changing}
    return statement.on_conflict_do_update(index_elements=table.primary_key.columns, set_=changes)
