"""One connection, for code that runs many small statements."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection

from storage.sqlite import SQLite


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Session:
    """Statements go to the driver as text, as compiling them would cost more than running them."""

    def __init__(self, connection: Connection, dialect: SQLite) -> None:
        self.connection = connection
        self.dialect = dialect

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            self.dialect.begin_write(self.connection)
            yield
            self.connection.commit()
        except BaseException:
            self.connection.rollback()
            raise

    def run(self, sql: str, /, **parameters: Any) -> int:
        """Gives the number of rows changed."""
        return self.connection.exec_driver_sql(self.dialect.translate(sql), parameters).rowcount

    def run_many(self, sql: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self.connection.exec_driver_sql(self.dialect.translate(sql), rows)

    def rows(self, sql: str, /, **parameters: Any) -> Sequence[Any]:
        return self.connection.exec_driver_sql(self.dialect.translate(sql), parameters).all()

    def rows_among(self, sql: str, values: Iterable[int | str], /, **parameters: Any) -> Sequence[Any]:
        """For a statement that says `IN :values`."""
        return self.rows(sql, values=self.dialect.pack(values), **parameters)

    def value(self, sql: str, /, **parameters: Any) -> Any:
        rows = self.rows(sql, **parameters)
        return rows[0][0] if rows else None
