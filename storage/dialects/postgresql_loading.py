"""Fills a table of PostgreSQL in bulk."""

from collections.abc import Iterable, Sequence
from typing import Any


def load_table(cursor: Any, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """The rows bring their ids, and new ones go on from the highest."""
    with cursor.copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
    if "id" in columns:
        ((sequence,),) = cursor.execute("SELECT pg_get_serial_sequence(%s, 'id')", [table])
        if sequence:
            cursor.execute(f"SELECT setval(%s, MAX(id)) FROM {table}", [sequence])
    cursor.execute(f"ANALYZE {table}")
