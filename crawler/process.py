"""Runs a crawl in a process of its own, for a script or for the server.

Scrapy takes over a process's event loop, signals and logging, and a crawl tunes its garbage collector and its
limits. So nothing of the caller's is touched, and any thread can start any number of crawls.
"""

import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from importlib import import_module
from typing import Any

from classifier.errors import HelperDiedError, SkimhoundError
from classifier.processes import Helper, interrupt_on_stop, send
from crawler.notices import send_notices_to_parent
from crawler.options import CrawlOptions
from crawler.summary import CrawlSummary, Progress
from crawler.workers.tuning import one_thread_environment

# By name, as the caller must not depend on Scrapy.
_LAUNCH = "crawler.spiders.launch"
_SECONDS_BETWEEN_REPORTS = 0.1


class CrawlProcess:
    """For one run. Any thread may stop or kill it, and it stops when the caller's process ends."""

    def __init__(self, *, patience: float, quiet: bool = False) -> None:
        """A stop has twice `patience`, in seconds, to end in good order."""
        self._helper = Helper(_LAUNCH, environment=one_thread_environment(), quiet=quiet)
        self._patience, self._is_stopping = patience, False

    def run(
        self,
        options: CrawlOptions,
        scrapy_settings: Mapping[str, Any] | None = None,
        workers: int = 1,
        on_message: Callable[[Progress | str], object] = lambda _: None,
    ) -> CrawlSummary | None:
        """None if it was stopped before it could tell how it ended. A message that is text is a notice."""
        # The settings may name the caller's own pipelines and middlewares.
        arguments = options, scrapy_settings, workers, self._patience, sys.path if scrapy_settings else ()
        try:
            with closing(self._helper):
                return self._helper.call(_crawl, *arguments, on_message=on_message)
        except SkimhoundError as error:
            if self._is_stopping:
                return None
            if not isinstance(error, HelperDiedError):
                raise
            if error.status is None:
                raise SkimhoundError(f"The crawl failed: {error}") from None
            ending = f"The crawl's process was ended from outside (status {error.status})."
            raise SkimhoundError(ending) from None

    def stop(self) -> None:
        """As Ctrl-C does."""
        self._is_stopping = True
        self._helper.stop()

    def kill(self) -> None:
        self._is_stopping = True
        self._helper.kill()


def _crawl(
    options: CrawlOptions,
    scrapy_settings: Mapping[str, Any] | None,
    workers: int,
    patience: float,
    folders: Sequence[str],
) -> CrawlSummary:
    reported_at = -_SECONDS_BETWEEN_REPORTS

    def report(progress: Progress) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at >= _SECONDS_BETWEEN_REPORTS:
            reported_at = time.monotonic()
            send(progress)

    sys.path += [folder for folder in folders if folder not in sys.path]
    send_notices_to_parent()
    interrupt_on_stop(patience)
    summary: CrawlSummary = import_module(_LAUNCH).run_crawl(options, scrapy_settings, report, workers)
    return summary
