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
from storage.dialects.sqlite import ReadOnlySQLite, SQLite, TemporaryCopy, has_unreadable_log, read_only_part
from storage.locations import check_url, is_url, without_password
from storage.session import Session
from storage.tables import unindexed
from storage.workers import running_crawls


class Store:
    """Threads may share a store. Each takes its own connection, from `engine` or `session`."""

    def __init__(self, db: str, dialect: Dialect) -> None:
        self.db = db
        """With its password, if it has one."""
        self.location = without_password(db)
        """How messages name this store."""
        self.dialect = dialect
        self.engine = dialect.create_engine()
        event.listen(self.engine, "handle_error", _outlive_interruption)
        self.is_new = False
        self.is_temporary = isinstance(dialect, TemporaryCopy)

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
    """Open a store that can be written, and migrate it if it is older. `create` makes one that is missing."""
    db = str(db)
    if is_url(db):
        return _prepared(Store(db, _postgresql(db)), create)
    path = _checked_path(db, create)
    if part := read_only_part(path):
        raise InputError(f"This command writes to the store {db}, but {part} is read-only.")
    return _prepared(Store(db, SQLite(path)), create)


def open_store_to_read(db: str, *, to_search: bool = False) -> Store:
    """As `open_store`, but the store may be read-only."""
    if is_url(db) or not read_only_part(_checked_path(db, create=False)):
        return open_store(db)
    return open_store_untouched(db, to_search=to_search)


def open_store_untouched(db: str | Path, *, to_search: bool = False) -> Store:
    """Open a SQLite store without changing a byte of it.

    If it must first be migrated, or indexed for a search, that is done to a temporary copy.
    """
    db, path = str(db), _checked_path(str(db), create=False)
    try:
        if not has_unreadable_log(path):
            store = Store(db, ReadOnlySQLite(path))
            with _opening(store) as connection:
                is_current = _revision(store, connection, create=False) == migrations.REVISIONS[-1]
                if is_current and not (to_search and connection.execute(select(unindexed)).first()):
                    return store
            store.close()
        return _prepared(Store(db, TemporaryCopy(path)), create=False)
    except SkimhoundError as error:
        raise InputError(str(error)) from error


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


@contextmanager
def _opening(store: Store) -> Iterator[Connection]:
    """If anything fails, the store is closed."""
    try:
        with store.engine.connect() as connection:
            yield connection
    except BaseException as error:
        store.close()
        if not isinstance(error, DBAPIError):
            raise
        if isinstance(error, OperationalError) or not isinstance(store.dialect, SQLite):
            raise store.explain(error) from error
        raise InputError(
            f"{store.location} is not a Skimhound store, or is damaged: {error.orig}."
        ) from error


def _prepared(store: Store, create: bool) -> Store:
    with _opening(store) as connection:
        if _revision(store, connection, create) != migrations.REVISIONS[-1]:
            session = Session(connection, store.dialect)
            with session.transaction():
                _migrate(store, session, create)
        if create:
            store.dialect.prepare_to_write(connection)
    return store


def _migrate(store: Store, session: Session, create: bool) -> None:
    # Another process may have done it while this one waited for the lock.
    revision = _revision(store, session.connection, create)
    if revision is None:
        store.is_new = True
        migrations.create(session.connection)
    elif revision != migrations.REVISIONS[-1]:
        if not store.is_temporary and (running := sorted(running_crawls(session))):
            raise InputError(
                f"The crawl {running[0]} is running in an earlier version of Skimhound. "
                f"Stop it, so that {store.location} can be brought up to date."
            )
        migrations.upgrade(session.connection)


def _revision(store: Store, connection: Connection, create: bool) -> str | None:
    tables = store.dialect.table_names(connection)
    if not tables:
        if create:
            return None
        raise InputError(f"{store.location} is not a Skimhound store: it is empty.")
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
