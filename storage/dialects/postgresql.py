"""A store in one schema of a PostgreSQL database. Importing this module needs psycopg."""

import hashlib
import re
import zlib
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

import psycopg
from psycopg.adapt import Dumper
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.numeric import Int8BinaryDumper
from sqlalchemy import Connection, Engine, create_engine
from sqlalchemy.dialects.postgresql import insert

from classifier.errors import InputError, SkimhoundError
from storage.dialects.base import TRY_AGAIN, Dialect, FailureKind
from storage.dialects.postgresql_search import PostgreSQLFullText
from storage.locations import MALFORMED_URL, without_password

# With the keepalives, each side learns within about a minute that the other's machine is gone.
_DEFAULTS = {
    "fallback_application_name": "skimhound",
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}
# The path is cut to one schema, so that no statement can reach a table of the same name in another.
_SET_UP = """SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
             SET jit = off; SET cursor_tuple_fraction = 1;
             SET default_transaction_isolation = 'read committed';
             SELECT set_config('search_path', COALESCE(quote_ident(current_schema()), ''), FALSE)"""
_TABLES = """SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
             WHERE nspname = current_schema() AND relkind IN ('r', 'p', 'v', 'm', 'f')
             AND NOT EXISTS (SELECT 1 FROM pg_depend WHERE objid = c.oid AND deptype = 'e')"""
_WORKER_LOCKS = """SELECT CAST(classid AS BIGINT) << 32 | CAST(objid AS BIGINT) FROM pg_locks
                   WHERE locktype = 'advisory' AND objsubid = 1 AND granted
                   AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""
_LOCK_HOSTS = "SELECT pg_advisory_xact_lock(CAST(%s AS INT), key) FROM unnest(CAST(%s AS INT[])) key"
# The server looks for a deadlock only after a second.
_WAIT_BRIEFLY = "; SET LOCAL lock_timeout = '250ms'"
_STORE_LOCK = 0
# A prepared statement keeps the plan that it got while the tables were still tiny.
_BY_INDEX = "; SET LOCAL enable_seqscan = off"
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class PostgreSQL(Dialect):
    runs_writers_at_once = True
    full_text = PostgreSQLFullText()
    insert = staticmethod(insert)

    def __init__(self, url: str) -> None:
        """`url` has passed `check_url`."""
        given = None
        with suppress(psycopg.Error, ValueError):  # Its message would quote the URL.
            given = conninfo_to_dict(url)
        if given is None:
            raise InputError(MALFORMED_URL)
        self._location = without_password(url)
        self._parameters: dict[str, Any] = _DEFAULTS | given | {"client_encoding": "UTF8"}
        self._schema_key = 0
        self._lock_holders: dict[str, Any] = {}

    def create_engine(self) -> Engine:
        # The engine never sees the password.
        return create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            max_overflow=-1,
            pool_pre_ping=True,
            use_native_hstore=False,
        )

    def table_names(self, connection: Connection) -> set[str]:
        return set(connection.exec_driver_sql(_TABLES).scalars())

    def prepare_to_write(self, connection: Connection) -> None:
        """The server needs nothing."""

    def begin_write(self, cursor: Any, crawl_id: int | None, shared: bool) -> None:
        # Several statements in one round trip cannot be prepared.
        begin = f"BEGIN{_BY_INDEX * (crawl_id is not None)}; {self._lock(crawl_id or _STORE_LOCK, shared)}"
        cursor.execute(begin + _WAIT_BRIEFLY * shared, prepare=False)

    def begin_snapshot(self, cursor: Any) -> None:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def lock_crawl(self, cursor: Any, crawl_id: int) -> None:
        cursor.execute(self._lock(crawl_id, shared=False))

    def lock_hosts(self, cursor: Any, host_ids: Iterable[int]) -> None:
        if keys := sorted({host_id % 2**31 for host_id in host_ids}):
            cursor.execute(_LOCK_HOSTS, [~self._schema_key, keys])

    def checkpoint(self, connection: Connection) -> None:
        """The server sees to that."""

    def remove(self) -> None:
        """The empty tables stay, as another machine may be about to use them."""

    def failure_kind(self, error: BaseException) -> FailureKind | None:
        cause = getattr(error, "orig", error)
        if not isinstance(cause, psycopg.Error):
            return None
        if cause.sqlstate is None:  # The server did not answer.
            return "disconnected" if isinstance(cause, psycopg.OperationalError) else None
        if cause.sqlstate in ("40001", "40P01", "55P03"):
            return "conflict"
        return "disconnected" if cause.sqlstate.startswith(("08", "57P")) else None

    def explain(self, error: BaseException | None, location: str) -> SkimhoundError:
        store, cause = f"The store {location}", str(error).strip().partition("\n")[0].rstrip(".")
        cause = " ".join(cause.rpartition(" failed: ")[2].removeprefix("FATAL:").split())
        if isinstance(error, psycopg.errors.DiskFull):
            return SkimhoundError(f"{store} cannot be written: the disk is full. Make room, {TRY_AGAIN}.")
        if isinstance(error, psycopg.errors.DependentObjectsStillExist):
            dependent = str(error.diag.message_detail).partition("\n")[0]
            return SkimhoundError(f"{store} cannot be migrated, as the {dependent}. Drop that first.")
        if "no password supplied" in cause:
            return SkimhoundError(f"{store} needs a password. Give it in PGPASSWORD or ~/.pgpass.")
        if error and self.failure_kind(error) == "disconnected":
            return SkimhoundError(f"{store} cannot be reached: {cause}.")
        return SkimhoundError(f"{store} cannot be used: {cause}.")

    def lock_worker(self, cursor: Any, worker_id: str) -> None:
        # Shared, as the server may not have noticed yet that the worker's former connection is gone.
        if self._lock_holders.get(worker_id) is not cursor.connection:
            cursor.execute("SELECT pg_advisory_lock_shared(%s)", [_worker_key(worker_id)])
            self._lock_holders[worker_id] = cursor.connection

    def unlock_worker(self, worker_id: str) -> None:
        if holder := self._lock_holders.get(worker_id):
            with suppress(psycopg.Error):  # Then it goes with the connection.
                holder.execute("SELECT pg_advisory_unlock_shared(%s)", [_worker_key(worker_id)])
                del self._lock_holders[worker_id]

    def living_workers(self, cursor: Any, worker_ids: Collection[str]) -> list[str]:
        held = {key for (key,) in cursor.execute(_WORKER_LOCKS)} if worker_ids else set()
        return [worker_id for worker_id in worker_ids if _worker_key(worker_id) in held]

    def _lock(self, number: int, shared: bool) -> str:
        return f"SELECT pg_advisory_xact_lock{'_shared' * shared}({self._schema_key}, {number % 2**31})"

    def _connect(self) -> psycopg.Connection[Any]:
        # With autocommit, a read outside a transaction holds nothing open.
        connection = psycopg.connect(autocommit=True, **self._parameters)
        try:
            self._set_up(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _set_up(self, connection: psycopg.Connection[Any]) -> None:
        connection.prepared_max = 500
        connection.adapters.register_dumper(str, _TextDumper)
        # One type for every size of number, and so one prepared statement.
        connection.adapters.register_dumper(int, Int8BinaryDumper)
        connection.execute(_SET_UP)
        ((schema, encoding),) = connection.execute("SELECT current_schema(), getdatabaseencoding()")
        if encoding != "UTF8":
            raise InputError(
                f"The database {self._location} has the encoding {encoding}. A store needs UTF8."
            )
        if schema is None:
            raise InputError(f"The search path of {self._location} names no schema that exists.")
        self._schema_key = zlib.crc32(f"skimhound {schema}".encode()) >> 1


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


class _TextDumper(Dumper):
    """PostgreSQL's text can hold neither NUL nor a lone surrogate."""

    def dump(self, obj: str) -> bytes:
        if "\x00" not in obj:
            try:
                return obj.encode()
            except UnicodeEncodeError:
                pass
        return _UNSTORABLE.sub("\ufffd", obj).encode()


def _worker_key(worker_id: str) -> int:
    return int.from_bytes(hashlib.sha256(worker_id.encode()).digest()[:7])
