"""The progress of a crawl that has several workers, as the store tells it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from classifier.errors import SkimhoundError
from crawler.summary import Progress
from storage.crawls import count_pages
from storage.store import Store

_LEAST_SECONDS_OF_REST = 0.5
# Counting takes longer as the crawl grows.
_REST_FOR_EACH_SECOND_OF_WORK = 50


class TeamTally:
    """`own` is kept up to date by this process, which knows only its own pages."""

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
