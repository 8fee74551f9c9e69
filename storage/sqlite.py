"""All that is particular to SQLite. SQL anywhere else in this package must run on PostgreSQL too."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, create_engine, event

BUSY_SECONDS = 30

_OUTDATE_TEXT = "UPDATE _indexed SET page_id = NULL WHERE page_id = old.id"
# An upsert on the page would override OR IGNORE.
_NOTE_TEXT = "INSERT INTO _unindexed VALUES (new.id) ON CONFLICT DO NOTHING"
# The triggers touch plain tables only, so a crawl pays next to nothing for the index.
FULL_TEXT_SCHEMA = (
    """CREATE VIRTUAL TABLE _search USING fts5(title, text, content = '',
       tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'")""",
    f"CREATE TRIGGER _page_added AFTER INSERT ON _pages BEGIN {_NOTE_TEXT}; END",
    f"""CREATE TRIGGER _page_changed AFTER UPDATE OF title, text ON _pages
        WHEN new.title != old.title OR new.text != old.text BEGIN {_OUTDATE_TEXT}; {_NOTE_TEXT}; END""",
    f"""CREATE TRIGGER _page_deleted AFTER DELETE ON _pages
        BEGIN {_OUTDATE_TEXT}; DELETE FROM _unindexed WHERE page_id = old.id; END""",
)


class Phrase(NamedTuple):
    words: tuple[str, ...]
    """Letters, marks and digits only."""
    is_prefix: bool


class SQLite:
    ADD_TEXT = "INSERT INTO _search (rowid, title, text) VALUES (:id, :title, :text)"
    CLEAR_TEXTS = "INSERT INTO _search (_search) VALUES ('delete-all')"
    # CROSS JOIN keeps the search outermost. Otherwise it may be run once for each page.
    MATCHING_FETCHES = """_search CROSS JOIN _indexed i ON i.id = _search.rowid AND _search MATCH :search
                          CROSS JOIN _fetches f ON f.id = i.page_id"""
    BEST_MATCH_FIRST = "bm25(_search, 5, 1)"

    def __init__(self, path: Path) -> None:
        self.path = path
        self._locks: dict[str, FileLock] = {}

    def create_engine(self) -> Engine:
        url = URL.create("sqlite", database=str(self.path))
        engine = create_engine(url, connect_args={"timeout": BUSY_SECONDS}, max_overflow=-1)
        event.listen(engine, "connect", _configure)
        return engine

    def table_names(self, connection: Connection) -> set[str]:
        return set(connection.exec_driver_sql("SELECT name FROM sqlite_master").scalars())

    def prepare_to_write(self, connection: Connection) -> None:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()

    def begin_write(self, connection: Connection) -> None:
        # A transaction that reads first cannot wait for the write lock later, so take it now.
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def checkpoint(self, connection: Connection) -> None:
        """Move the log into the main file, as far as readers allow without waiting for them."""
        connection.exec_driver_sql("PRAGMA busy_timeout = 200").close()
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}").close()

    def remove(self) -> None:
        for ending in ("", "-wal", "-shm"):
            Path(f"{self.path}{ending}").unlink(missing_ok=True)

    def translate(self, sql: str) -> str:
        """Write a statement for the driver. `IN :values` takes any number of them as one parameter."""
        return sql.replace("IN :values", "IN (SELECT value FROM json_each(:values))")

    def pack(self, values: Iterable[int | str]) -> object:
        return json.dumps(list(values))

    def search_expression(self, phrases: Iterable[Phrase]) -> str:
        return " ".join(f'"{" ".join(words)}"{"*" * is_prefix}' for words, is_prefix in phrases)

    def lock_worker(self, worker_id: str) -> None:
        """The system releases the lock when the process dies, however it dies."""
        self._locks[worker_id] = FileLock(self._lock_path(worker_id), thread_local=False)
        self._locks[worker_id].acquire()

    def unlock_worker(self, worker_id: str) -> None:
        if lock := self._locks.pop(worker_id, None):
            lock.release()
        with contextlib.suppress(OSError):
            self._lock_path(worker_id).unlink()

    def worker_lives(self, worker_id: str) -> bool:
        try:
            with FileLock(self._lock_path(worker_id), timeout=0):
                pass
        except Timeout:
            return True
        self.unlock_worker(worker_id)
        return False

    def _lock_path(self, worker_id: str) -> Path:
        # The id comes from the store, which may be someone else's file.
        return Path(f"{self.path}-worker-{''.join(filter(str.isalnum, worker_id))}.lock")


class ReadOnlySQLite(SQLite):
    def create_engine(self) -> Engine:
        return create_engine(URL.create("sqlite", database=str(self.path)), creator=self._connect)

    def _connect(self) -> sqlite3.Connection:
        if Path(f"{self.path}-wal").exists():
            mode = "mode=ro"
        elif os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK):
            mode = "mode=rw"  # Only such a connection removes the empty log that it makes.
        else:
            mode = "immutable=1"
        uri = f"{self.path.as_uri()}?{mode}"
        connection = sqlite3.connect(uri, BUSY_SECONDS, uri=True, check_same_thread=False)
        connection.execute("PRAGMA query_only = ON")
        return connection


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # With a write-ahead log, NORMAL loses nothing when a process is killed, and is sound after a power cut.
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA cache_size = -32000")
    connection.execute("PRAGMA wal_autocheckpoint = 4000")
