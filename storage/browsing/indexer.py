"""Brings the search index up to date in the background."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress

from storage.search import update_index
from storage.session import Session
from storage.store import Store

_SECONDS_OF_WORK = 1.0
# A writer that waits for the store tries again ten times a second.
_SECONDS_OF_REST = 0.12


class _ClosedError(Exception):
    pass


class _YieldingSession(Session):
    """Between transactions it lets other writers in, such as a crawl that starts, and it can be ended."""

    def __init__(self, session: Session, closed: threading.Event) -> None:
        super().__init__(session.connection, session.dialect)
        self._closed = closed
        self._rested_at = time.monotonic()

    @contextmanager
    def transaction(self, crawl_id: int | None = None, *, shared: bool = False) -> Iterator[None]:
        if time.monotonic() - self._rested_at > _SECONDS_OF_WORK:
            self._closed.wait(_SECONDS_OF_REST)
            self._rested_at = time.monotonic()
        if self._closed.is_set():
            raise _ClosedError
        with super().transaction(crawl_id, shared=shared):
            yield


class Indexer:
    """Call it from one thread."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._closed = threading.Event()
        # Two, so that a small crawl need not wait for a large one.
        self._threads = ThreadPoolExecutor(2, "indexer")
        self._jobs: dict[str, Future[None]] = {}

    def update(self, crawl: str) -> Future[None]:
        """The job that is under way for this crawl, or a new one. A job that failed is given once more."""
        job = self._jobs.pop(crawl, None)
        if job and job.done() and job.exception():
            return job
        if job is None or job.done():
            job = self._threads.submit(self._update, crawl)
        self._jobs[crawl] = job
        return job

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _update(self, crawl: str) -> None:
        with suppress(_ClosedError), self._store.session() as session:
            update_index(_YieldingSession(session, self._closed), crawl)


def count_unindexed(store: Store, crawl_id: int) -> int:
    sql = """SELECT COUNT(*) FROM _unindexed q CROSS JOIN _fetches f
             WHERE f.id = q.page_id AND f.crawl_id = :crawl"""
    with store.session() as session:
        return int(session.value(sql, crawl=crawl_id))
