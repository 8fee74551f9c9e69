"""Opens a store, and checks that it is one before anything is written."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError, OperationalError

from classifier.errors import InputError, MissingExtraError, SkimhoundError
from storage import migrations
from storage.dialects.base import Dialect
from storage.dialects.sqlite import ReadOnlySQLite, SQLite
from storage.locations import check_url, is_url, without_password
from storage.session import Session


class Store:
    """Threads may share a store. Each takes its own connection, from `engine` or `session`."""

    def __init__(self, db: str, dialect: Dialect) -> None:
        self.location = without_password(db)
        """How messages name this store."""
        self.child_environment = {"SKIMHOUND_DB": db}
        """How another process is told of it: a command line would show the password to every user."""
        self.dialect = dialect
        self.engine = dialect.create_engine()
        self.is_new = False

    @contextmanager
    def session(self) -> Iterator[Session]:
        try:
            with self.engine.connect() as connection:
                yield Session(connection, self.dialect)
        except DBAPIError as error:
            raise self.explain(error) from error

    def explain(self, error: DBAPIError) -> SkimhoundError:
        return self.dialect.explain(error.orig, self.location)

    def checkpoint(self) -> None:
        # What cannot be moved now is safe in the log.
        with suppress(DBAPIError), self.engine.connect() as connection:
            self.dialect.checkpoint(connection)

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_store(db: str | Path, *, create: bool = False) -> Store:
    """Open a store, and migrate it if it is older. With `create`, one that is missing is made."""
    db = str(db)
    store = Store(db, _postgresql(db) if is_url(db) else SQLite(_checked_path(db, create)))
    try:
        with store.engine.connect() as connection:
            _prepare(store, connection, create)
    except DBAPIError as error:
        store.close()
        if isinstance(error, OperationalError) or is_url(db):
            raise store.explain(error) from error
        raise InputError(f"{db} is not a Skimhound store, or is damaged: {error.orig}.") from error
    except BaseException:
        store.close()
        raise
    return store


def open_store_to_read(path: Path) -> Store:
    """Open a store without changing a byte of it. An older one is not migrated."""
    store = Store(str(path), ReadOnlySQLite(path.resolve()))
    try:
        with store.session() as session:
            if _revision(store, session.connection) is None:
                raise InputError(f"{path} is not a Skimhound store: it is empty.")
    except SkimhoundError as error:
        store.close()
        raise InputError(str(error)) from error
    return store


def open_current_store_to_read(db: str) -> Store:
    """As `open_store_to_read`, but an older store is refused."""
    store = open_store_to_read(_checked_path(db, create=False))
    with store.session() as session:
        is_current = _revision(store, session.connection) == migrations.REVISIONS[-1]
    if not is_current:
        store.close()
        raise InputError(f"{db} is from an older version. Bring it up to date with `skimhound crawls --db`.")
    return store


def _postgresql(url: str) -> Dialect:
    check_url(url)
    try:
        from storage.dialects.postgresql import PostgreSQL
    except ImportError as error:
        raise MissingExtraError("A PostgreSQL store", "postgresql") from error
    return PostgreSQL(url)


def _checked_path(db: str, create: bool) -> Path:
    try:
        path = Path(db).expanduser().resolve()
        if path.exists():
            if not path.is_file():
                raise InputError(f"{db or '.'} is not a Skimhound store: it is not a file.")
            # SQLite takes a file of one byte for an empty database, and would write over it.
            if path.stat().st_size == 1:
                raise InputError(f"{db} is not a Skimhound store.")
        elif not create:
            raise InputError(f"There is no store at {db}. Make one with `skimhound crawl`, or give --db.")
        elif not path.parent.is_dir():
            raise InputError(f"The store {db} cannot be made: there is no folder {path.parent}.")
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"The store {db} cannot be opened: {error}.") from error
    return path


def _prepare(store: Store, connection: Connection, create: bool) -> None:
    revision = _revision(store, connection)
    if revision is None and not create:
        raise InputError(f"{store.location} is not a Skimhound store: it is empty.")
    if revision != migrations.REVISIONS[-1]:
        with Session(connection, store.dialect).transaction():
            # Another process may have done it while this one waited for the lock.
            store.is_new = _revision(store, connection) is None
            (migrations.create if store.is_new else migrations.upgrade)(connection)
    if create:
        store.dialect.prepare_to_write(connection)


def _revision(store: Store, connection: Connection) -> str | None:
    tables = store.dialect.table_names(connection)
    if not tables:
        return None
    if not {"alembic_version", "_crawls"} <= tables:
        raise InputError(f"{store.location} is not a Skimhound store: it is another program's database.")
    revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if revision not in migrations.REVISIONS:
        raise InputError(f"{store.location} was made by a newer version of Skimhound. Upgrade to open it.")
    return str(revision)
