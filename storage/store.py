"""Opens a store, and checks that it is one before anything is written."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, event, select
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DBAPIError, OperationalError

from classifier.errors import InputError, MissingExtraError, SkimhoundError
from storage import migrations
from storage.dialects.base import Dialect
from storage.dialects.sqlite import ReadOnlySQLite, SQLite, TemporaryCopy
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
        event.listen(self.engine, "handle_error", _outlive_interruption)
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


def open_store_to_read(db: str | Path) -> Store:
    """Open a SQLite store without changing a byte of it. Of an older one, a temporary copy is migrated."""
    path = _checked_path(str(db), create=False)
    store = Store(str(db), ReadOnlySQLite(path))
    try:
        with store.session() as session:
            revision = _revision(store, session.connection)
        if revision is None:
            raise InputError(f"{db} is not a Skimhound store: it is empty.")
        if revision != migrations.REVISIONS[-1]:
            store.close()
            store = Store(str(db), TemporaryCopy(path))
            with store.session() as session:
                _prepare(store, session.connection, create=False)
    except SkimhoundError as error:
        store.close()
        raise InputError(str(error)) from error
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
    revision = connection.scalar(select(migrations.version))
    if revision not in migrations.REVISIONS:
        raise InputError(f"{store.location} was made by a newer version of Skimhound. Upgrade to open it.")
    return str(revision)


def _outlive_interruption(context: ExceptionContext) -> None:
    """SQLAlchemy drops the connection at Ctrl-C. Both drivers survive it, and there is tidying up to do."""
    if not isinstance(context.original_exception, Exception):
        context.is_disconnect = False
