"""Counts the pages that a worker concludes, and keeps their rows for whoever wants them."""

import time
from functools import partial
from typing import Any

from crawler.summary import Progress
from storage.crawling.entry import Entry
from storage.crawling.ledger import Ledger

_SECONDS_BETWEEN_RECOUNTS = 10


class Tally:
    def __init__(self, ledger: Ledger, max_pages: int) -> None:
        self._ledger = ledger
        self._reported: dict[int, str] = {}
        self._results: list[dict[str, Any]] = []
        self.keeps_results = True
        self.progress = Progress(ledger.name, max_pages, 0, 0)
        self._recount()

    def report(self, entry: Entry) -> None:
        self._reported[entry.id] = entry.url
        self._ledger.on_rollback(self._reported.clear)

    def add_reported(self) -> None:
        """Call it at the end of each transaction."""
        if not self._reported:
            return
        self._ledger.on_rollback(partial(vars(self.progress).update, vars(self.progress).copy()))
        self._ledger.on_rollback(partial(self._results.__delitem__, slice(len(self._results), None)))
        if self.keeps_results:
            self._results += map(self._ledger.result, self._reported.values())
        if self.progress.refreshed is None:
            self.progress.pages += len(self._reported)
            self.progress.finds += self._ledger.count_finds(self._reported)
        self._reported.clear()
        if time.monotonic() > self._recount_at:
            self._recount()

    def take_results(self) -> list[dict[str, Any]]:
        """The rows of `results` that were concluded since the last call."""
        results, self._results = self._results, []
        return results

    def _recount(self) -> None:
        """Adding up results misses other workers' pages, and counts twice one that was tried again."""
        self.progress.pages, _, self.progress.finds = self._ledger.totals()
        # Counting takes longer as the crawl grows.
        self._recount_at = time.monotonic() + _SECONDS_BETWEEN_RECOUNTS + self.progress.pages / 1000
