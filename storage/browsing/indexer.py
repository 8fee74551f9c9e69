"""Brings the search index up to date in the background."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

from storage.search import SECONDS_LEFT_TO_WRITERS, update_index
from storage.store import Store

_SECONDS_OF_WORK = 1.0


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
        rested_at = time.monotonic()

        def goes_on() -> bool:
            nonlocal rested_at
            # The rest lets other writers in, such as a crawl that starts.
            if time.monotonic() - rested_at > _SECONDS_OF_WORK:
                self._closed.wait(SECONDS_LEFT_TO_WRITERS)
                rested_at = time.monotonic()
            return not self._closed.is_set()

        with self._store.session() as session:
            update_index(session, crawl, goes_on)


def count_unindexed(store: Store, crawl_id: int) -> int:
    sql = """SELECT COUNT(*) FROM _unindexed q CROSS JOIN _fetches f
             WHERE f.id = q.page_id AND f.crawl_id = :crawl"""
    with store.session() as session:
        return int(session.value(sql, crawl=crawl_id))
