"""A store in a SQLite file."""

import contextlib
import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePath
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Engine,
    FromClause,
    column,
    create_engine,
    event,
    literal_column,
    select,
    table,
    text,
)
from sqlalchemy.dialects.sqlite import insert

from classifier.errors import SkimhoundError
from storage.dialects.base import TRY_AGAIN, Dialect, FailureKind, Phrase, StoreLockedError
from storage.files import locks
from storage.files.drafts import temporary_folder
from storage.sql import OrderedJoin
from storage.tables import indexed

BUSY_SECONDS = 30
OLDEST_VERSION = (3, 34)


_OUTDATE_TEXT = "UPDATE _indexed SET page_id = NULL WHERE page_id = old.id"
# An upsert on the page would override OR IGNORE.
_NOTE_TEXT = "INSERT INTO _unindexed VALUES (new.id) ON CONFLICT DO NOTHING"
# The first migration runs these, so a change needs a migration of its own.
# The triggers touch plain tables only, so a crawl pays next to nothing for the index.
SEARCH_SCHEMA = (
    """CREATE VIRTUAL TABLE _search USING fts5(title, text, content = '',
       tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'")""",
    f"CREATE TRIGGER _page_added AFTER INSERT ON _pages BEGIN {_NOTE_TEXT}; END",
    f"""CREATE TRIGGER _page_changed AFTER UPDATE OF title, text ON _pages
        WHEN new.title != old.title OR new.text != old.text BEGIN {_OUTDATE_TEXT}; {_NOTE_TEXT}; END""",
    f"""CREATE TRIGGER _page_deleted AFTER DELETE ON _pages
        BEGIN {_OUTDATE_TEXT}; DELETE FROM _unindexed WHERE page_id = old.id; END""",
)
# A word's start need not be its stem's: "immunit" is no prefix of "immun".
PREFIX_SCHEMA = """CREATE VIRTUAL TABLE _prefixes USING fts5(title, text, content = '',
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M*'")"""

_INDEXES = {False: table("_search", column("rowid")), True: table("_prefixes", column("rowid"))}
"""By whether a phrase is a prefix."""


class SQLiteFullText:
    """By FTS5."""

    ADD_TEXT = tuple(
        text(f"INSERT INTO {index.name} (rowid, title, text) VALUES (:id, :title, :text)")
        for index in _INDEXES.values()
    )
    CLEAR_TEXTS = tuple(
        text(f"INSERT INTO {index.name} ({index.name}) VALUES ('delete-all')") for index in _INDEXES.values()
    )

    def text_parameters(self, title: str, text: str) -> Mapping[str, str]:
        return {"title": title, "text": text}

    def matches(self, phrases: Collection[Phrase]) -> tuple[FromClause, ColumnElement[Any]]:
        """Whole words give the order, if there are any."""
        searches = []
        for is_prefix, index in _INDEXES.items():
            if chosen := [each.words for each in phrases if each.is_prefix == is_prefix]:
                search = " ".join(f'"{" ".join(words)}"{"*" * is_prefix}' for words in chosen)
                searches.append((index, literal_column(index.name).match(search)))
        (first, is_match), *others = searches
        for index, is_found in others:
            # Without the sum, SQLite would run this search anew for each page.
            is_match &= (indexed.c.id + literal_column("0")).in_(select(index.c.rowid).where(is_found))
        joined = OrderedJoin(first, indexed, (indexed.c.id == first.c.rowid) & is_match)
        return joined, literal_column(f"bm25({first.name}, 5, 1)")


class SQLite(Dialect):
    runs_writers_at_once = False
    full_text = SQLiteFullText()
    insert = staticmethod(insert)

    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < OLDEST_VERSION:
            needed, found = (".".join(map(str, n)) for n in (OLDEST_VERSION, sqlite3.sqlite_version_info))
            raise SkimhoundError(
                f"Skimhound needs SQLite {needed} or later, and this Python has {found}. "
                "Use a newer Python, or a store in PostgreSQL."
            )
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
        # By their names, as a kill may come before a worker has its row, or after it has lost it.
        name = re.compile(rf"{re.escape(self.path.name)}-worker-[0-9a-f]{{12}}\.lock")
        for lock in locks.abandoned_locks(self.path.parent, name):
            locks.drop(lock)

    def begin_write(self, cursor: Any, crawl_id: int | None, shared: bool) -> None:
        # A transaction that reads first cannot wait for the write lock later, so take it now.
        cursor.execute("BEGIN IMMEDIATE")

    def begin_snapshot(self, cursor: Any) -> None:
        cursor.execute("BEGIN")

    def lock_crawl(self, cursor: Any, crawl_id: int) -> None:
        """The one write lock covers every crawl."""

    def lock_hosts(self, cursor: Any, host_ids: Iterable[int]) -> None:
        """The one write lock covers every host."""

    def checkpoint(self, connection: Connection) -> None:
        """Move the log into the main file, as far as readers allow without waiting for them."""
        connection.exec_driver_sql("PRAGMA busy_timeout = 200").close()
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}").close()

    def remove(self) -> None:
        for ending in ("", "-wal", "-shm"):
            Path(f"{self.path}{ending}").unlink(missing_ok=True)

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
            self._locks[worker_id] = locks.hold(self._lock_path(worker_id))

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
        except OSError:  # In a read-only folder the lock cannot be tried.
            return self._lock_path(worker_id).exists()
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
        elif not read_only_part(self.path):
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
        folder = contextlib.ExitStack()
        try:
            copy = folder.enter_context(temporary_folder()) / "store.db"
            self._copy_to(copy)
        except (sqlite3.Error, OSError) as error:
            folder.close()
            raise SkimhoundError(
                f"The store {self.path} cannot be copied to {tempfile.gettempdir()} for reading: {error}."
            ) from error
        engine = SQLite(copy).create_engine()
        event.listen(engine, "engine_disposed", lambda _: folder.close())
        return engine

    def _copy_to(self, copy: Path) -> None:
        if has_unreadable_log(self.path):
            for ending in ("", "-wal"):
                shutil.copyfile(f"{self.path}{ending}", f"{copy}{ending}")
            return
        source = ReadOnlySQLite(self.path).connect()
        with contextlib.closing(source), contextlib.closing(sqlite3.connect(copy)) as target:
            source.backup(target)


def read_only_part(path: Path) -> str | None:
    """What keeps a store from being written, if anything does. Its log and its locks need the folder."""
    if path.exists() and not os.access(path, os.W_OK):
        return "the file"
    return None if os.access(path.parent, os.W_OK) else "its folder"


def has_unreadable_log(path: Path) -> bool:
    """SQLite reads a log through an index beside it, which a copy may lack and be unable to make."""
    return Path(f"{path}-wal").exists() and not (
        Path(f"{path}-shm").exists() or os.access(path.parent, os.W_OK)
    )


def sqlite_uri(path: PurePath) -> str:
    """SQLite takes no host in a URI, so that of a Windows share goes into the path."""
    return re.sub(r"^file://(?!/)", "file:////", path.as_uri())


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # With a write-ahead log, NORMAL loses nothing when a process is killed, and is sound after a power cut.
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA cache_size = -32000")
    connection.execute("PRAGMA wal_autocheckpoint = 4000")
