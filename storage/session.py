"""One connection, for code that runs many small statements."""

from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from storage.sqlite import SQLite


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Session:
    """Statements go straight to the driver's cursor: SQLAlchemy's result objects cost more than they do."""

    def __init__(self, connection: Connection, dialect: SQLite) -> None:
        self.connection = connection
        self.dialect = dialect
        self._cursor: Any = connection.connection.cursor()
        self._driver_error: type[Exception] = connection.dialect.loaded_dbapi.Error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            self.dialect.begin_write(self.connection)
            yield
            self.connection.commit()
        except BaseException:
            self.connection.rollback()
            raise

    def run(self, sql: str, /, **parameters: Any) -> None:
        self._call(self._cursor.execute, sql, parameters)

    def run_many(self, sql: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self._call(self._cursor.executemany, sql, rows)

    def rows(self, sql: str, /, **parameters: Any) -> Sequence[Any]:
        """Named tuples."""
        rows = self._call(self._fetch, sql, parameters)
        return list(map(_row_maker(tuple(self._cursor.description)), rows)) if rows else ()

    def rows_among(self, sql: str, values: Iterable[int | str], /, **parameters: Any) -> Sequence[Any]:
        """For a statement that says `IN :values`."""
        return self.rows(sql, values=self.dialect.pack(values), **parameters)

    def value(self, sql: str, /, **parameters: Any) -> Any:
        rows = self._call(self._fetch, sql, parameters)
        return rows[0][0] if rows else None

    def _fetch(self, sql: str, parameters: Mapping[str, Any]) -> Any:
        self._cursor.execute(sql, parameters)
        return self._cursor.fetchall()

    def _call(self, method: Callable[[str, Any], Any], sql: str, parameters: Any) -> Any:
        try:
            return method(self.dialect.translate(sql), parameters)
        except self._driver_error as error:
            raise DBAPIError.instance(sql, None, error, self._driver_error) from error


@lru_cache(maxsize=256)
def _row_maker(columns: tuple[Any, ...]) -> Any:
    return namedtuple("Row", [column[0] for column in columns], rename=True)._make  # type: ignore[attr-defined]
