"""A store in a SQLite file."""

import contextlib
import json
import os
import re
import sqlite3
import tempfile
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.dialects.sqlite import insert

from classifier.errors import SkimhoundError
from storage.dialects.base import TRY_AGAIN, Dialect, FailureKind, StoreLockedError
from storage.dialects.sqlite_search import SQLiteFullText

BUSY_SECONDS = 30

_ROW_LOCK = re.compile(r"\sFOR (?:NO KEY )?UPDATE(?: OF \w+(?:, \w+)*)?(?:\s+SKIP LOCKED)?")


class SQLite(Dialect):
    runs_writers_at_once = False
    full_text = SQLiteFullText()
    insert = staticmethod(insert)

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

    def begin_write(self, cursor: Any, crawl_id: int | None, shared: bool) -> None:
        # A transaction that reads first cannot wait for the write lock later, so take it now.
        cursor.execute("BEGIN IMMEDIATE")

    def begin_snapshot(self, cursor: Any) -> None:
        cursor.execute("BEGIN")

    def lock_crawl(self, cursor: Any, crawl_id: int) -> None:
        """The one write lock covers every crawl."""

    def lock_hosts(self, cursor: Any, host_ids: Iterable[int]) -> None:
        """The one write lock covers every host."""

    def streaming_cursor(self, cursor: Any) -> Any:
        return cursor.connection.cursor()

    def checkpoint(self, connection: Connection) -> None:
        """Move the log into the main file, as far as readers allow without waiting for them."""
        connection.exec_driver_sql("PRAGMA busy_timeout = 200").close()
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}").close()

    def remove(self) -> None:
        for ending in ("", "-wal", "-shm"):
            Path(f"{self.path}{ending}").unlink(missing_ok=True)

    def translate(self, sql: str) -> str:
        return _translated(sql)

    def pack(self, values: Iterable[int | str]) -> object:
        return json.dumps(list(values))

    def failure_kind(self, error: BaseException) -> FailureKind | None:
        return None

    def explain(self, error: BaseException | None, location: str) -> SkimhoundError:
        code, store = getattr(error, "sqlite_errorname", ""), f"The store {location}"
        if code.startswith("SQLITE_BUSY"):
            return StoreLockedError(f"{store} is locked by another program. Close that, {TRY_AGAIN}.")
        if code == "SQLITE_FULL":
            return SkimhoundError(f"{store} cannot be written: the disk is full. Make room, {TRY_AGAIN}.")
        if code.startswith("SQLITE_IOERR"):
            return SkimhoundError(
                f"{store} met a disk I/O error. The disk may be full. Make room, {TRY_AGAIN}."
            )
        return SkimhoundError(f"{store} cannot be used: {error}.")

    def lock_worker(self, cursor: Any, worker_id: str) -> None:
        if worker_id not in self._locks:
            lock = FileLock(self._lock_path(worker_id), thread_local=False)
            lock.acquire()
            self._locks[worker_id] = lock

    def unlock_worker(self, worker_id: str) -> None:
        if lock := self._locks.pop(worker_id, None):
            lock.release()
        with contextlib.suppress(OSError):
            self._lock_path(worker_id).unlink()

    def living_workers(self, cursor: Any, worker_ids: Collection[str]) -> list[str]:
        return list(filter(self._lives, worker_ids))

    def _lives(self, worker_id: str) -> bool:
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
        return create_engine(URL.create("sqlite", database=str(self.path)), creator=self.connect)

    def connect(self) -> sqlite3.Connection:
        if Path(f"{self.path}-wal").exists():
            mode = "mode=ro"
        elif os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK):
            mode = "mode=rw"  # Only such a connection removes the empty log that it makes.
        else:
            mode = "immutable=1"
        uri = f"{sqlite_uri(self.path)}?{mode}"
        connection = sqlite3.connect(uri, timeout=BUSY_SECONDS, uri=True, check_same_thread=False)
        connection.execute("PRAGMA query_only = ON")
        return connection


class TemporaryCopy(SQLite):
    """Stands in for a store that must not be written. It lasts until its engine is disposed of."""

    def create_engine(self) -> Engine:
        folder = tempfile.TemporaryDirectory(prefix="skimhound-", ignore_cleanup_errors=True)
        copy = Path(folder.name, "store.db")
        try:
            with (
                contextlib.closing(ReadOnlySQLite(self.path).connect()) as source,
                contextlib.closing(sqlite3.connect(copy)) as target,
            ):
                source.backup(target)
        except sqlite3.Error as error:
            folder.cleanup()
            raise SkimhoundError(
                f"The store {self.path} cannot be copied to {tempfile.gettempdir()} for reading: {error}."
            ) from error
        engine = SQLite(copy).create_engine()
        event.listen(engine, "engine_disposed", lambda _: folder.cleanup())
        return engine


def sqlite_uri(path: PurePath) -> str:
    """SQLite takes no host in a URI, so that of a Windows share goes into the path."""
    return re.sub(r"^file://(?!/)", "file:////", path.as_uri())


@lru_cache(maxsize=1024)
def _translated(sql: str) -> str:
    return re.sub(r"\bIN (:\w+)", r"IN (SELECT value FROM json_each(\1))", _ROW_LOCK.sub("", sql))


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # With a write-ahead log, NORMAL loses nothing when a process is killed, and is sound after a power cut.
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA cache_size = -32000")
    connection.execute("PRAGMA wal_autocheckpoint = 4000")
