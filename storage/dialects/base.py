"""What the store asks of a database."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, NamedTuple, Protocol

from sqlalchemy import ColumnElement, Connection, Engine, FromClause, Table, TextClause

from classifier.errors import SkimhoundError

FailureKind = Literal["conflict", "disconnected"]

TRY_AGAIN = "and run the same command again: what was stored is kept"


class StoreLockedError(SkimhoundError):
    """Another program holds the write lock."""


class Phrase(NamedTuple):
    words: tuple[str, ...]
    """Letters, marks and digits only."""
    is_prefix: bool


class FullText(Protocol):
    """The index has a text for each row of `_indexed`. Triggers put new and changed pages in `_unindexed`."""

    ADD_TEXT: tuple[TextClause, ...]
    CLEAR_TEXTS: tuple[TextClause, ...]

    def text_parameters(self, title: str, text: str) -> Mapping[str, str]:
        """For `ADD_TEXT`, which also takes `id`."""

    def matches(self, phrases: Collection[Phrase]) -> tuple[FromClause, ColumnElement[Any]]:
        """A join that gives the matching rows of `indexed`, and a value that is lowest for the best."""


class Dialect(Protocol):
    """A `cursor` is the driver's own."""

    runs_writers_at_once: bool
    full_text: FullText

    @staticmethod
    def insert(table: Table) -> Any:
        """The database's own INSERT, which can say ON CONFLICT."""

    def create_engine(self) -> Engine: ...

    def table_names(self, connection: Connection) -> set[str]: ...

    def prepare_to_write(self, connection: Connection) -> None: ...

    def begin_write(self, cursor: Any, crawl_id: int | None, shared: bool) -> None:
        """Begin a transaction, and wait for the lock of a crawl, or else for that of the store."""

    def begin_snapshot(self, cursor: Any) -> None: ...

    def lock_crawl(self, cursor: Any, crawl_id: int) -> None: ...

    def lock_hosts(self, cursor: Any, host_ids: Iterable[int]) -> None: ...

    def checkpoint(self, connection: Connection) -> None: ...

    def remove(self) -> None:
        """Leave no files behind of a store that was made in vain."""

    def failure_kind(self, error: BaseException) -> FailureKind | None:
        """Of a failure that may pass: the transaction can be tried again, after a reconnection or at once."""

    def explain(self, error: BaseException | None, location: str) -> SkimhoundError:
        """Takes the driver's error."""

    def lock_worker(self, cursor: Any, worker_id: str) -> None:
        """The lock goes when the process dies, however it dies."""

    def unlock_worker(self, worker_id: str) -> None:
        """It never fails."""

    def living_workers(self, cursor: Any, worker_ids: Collection[str]) -> list[str]:
        """Those of them that hold their lock."""
