"""Starts a run's other workers, passes on what they say, counts their pages, and stops them."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace

from classifier.errors import SkimhoundError
from classifier.processes import Helper, interrupt_on_stop
from crawler.notices import notices, send_notices_to_parent
from crawler.summary import Progress
from storage.crawls import count_pages
from storage.store import Store

_SECONDS_AFTER_EACH_INTERRUPT = 3
_SECONDS_BEFORE_A_KILL = 10
_SECONDS_BETWEEN_EQUAL_NOTICES = 30
_LEAST_SECONDS_OF_REST = 0.5
# Counting takes longer as the crawl grows.
_REST_FOR_EACH_SECOND_OF_WORK = 50


class WorkerPool:
    """Each worker calls `work` in a process of its own. The leases of one that dies go to the others."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work = work
        self._threads: dict[Helper, threading.Thread] = {}
        self._is_stopping = False
        self._once = _Once()

    def start(self, size: int) -> None:
        notices.addFilter(self._once)
        for _ in range(size):
            helper = Helper(__name__)
            self._threads[helper] = threading.Thread(target=self._attend, args=(helper,), daemon=True)
            self._threads[helper].start()

    def stop(self) -> None:
        self._is_stopping = True
        for helper in self._threads:
            helper.stop()
        deadline = time.monotonic() + _SECONDS_BEFORE_A_KILL
        for helper, thread in self._threads.items():
            thread.join(max(deadline - time.monotonic(), 0))
            helper.close()
        notices.removeFilter(self._once)

    def _attend(self, helper: Helper) -> None:
        try:
            with closing(helper):
                helper.call(_run_worker, self._work, on_message=notices.warning)
        except SkimhoundError as error:
            if not self._is_stopping:
                notices.warning("A worker has stopped, and the others go on. %s", error)


def _run_worker(work: Callable[[], None]) -> None:
    send_notices_to_parent()
    interrupt_on_stop(_SECONDS_AFTER_EACH_INTERRUPT)
    work()


class _Once(logging.Filter):
    """Each worker would say the same."""

    def __init__(self) -> None:
        super().__init__()
        self._said_at: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        now, text = time.monotonic(), record.getMessage()
        said_at = self._said_at.copy().items()
        self._said_at = {said: at for said, at in said_at if now - at < _SECONDS_BETWEEN_EQUAL_NOTICES}
        is_new = text not in self._said_at
        self._said_at.setdefault(text, now)
        return is_new


class ProgressPoller:
    """Reports the pages of all workers, as the store counts them. `own` has only this process's."""

    def __init__(self, store: Store, own: Progress, on_progress: Callable[[Progress], None]) -> None:
        self._store = store
        self._own = own
        self._on_progress = on_progress
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._keep_counting, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _keep_counting(self) -> None:
        seconds = 0.0
        while not self._stopped.wait(max(_LEAST_SECONDS_OF_REST, _REST_FOR_EACH_SECOND_OF_WORK * seconds)):
            seconds = self._count()
        self._count()

    def _count(self) -> float:
        """Gives the time that it took."""
        with suppress(SkimhoundError), self._store.session() as session:  # The crawl itself reports trouble.
            started_at = time.monotonic()
            pages, finds = count_pages(session, self._own.name)
            seconds = time.monotonic() - started_at
            self._on_progress(replace(self._own, pages=pages, finds=finds))
            return seconds
        return 0
