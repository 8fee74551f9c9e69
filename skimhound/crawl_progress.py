"""Shows how a crawl is going, on standard error."""

import logging
import sys
import time

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from crawler.summary import Progress
from skimhound.output import counted
from skimhound.terminal import printable, say

_SECONDS_BETWEEN_LOG_LINES = 10
_SECONDS_BETWEEN_NOTEBOOK_LINES = 0.5


class Display(logging.Handler):
    """A live line on a terminal or in a notebook; elsewhere, a plain line now and then."""

    def __init__(self) -> None:
        super().__init__()
        # A notebook is no terminal, but a carriage return lets its line be written anew.
        self._is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
        self._console = Console(
            stderr=True, force_jupyter=False, force_terminal=False if self._is_notebook else None
        )
        self._spinner = Spinner("dots")
        self._live = Live(
            self._spinner, console=self._console, transient=True, redirect_stdout=False, redirect_stderr=False
        )
        self._first_pages: int | None = None
        self._is_announced = False
        self._started_at = self._logged_at = 0.0
        self._notebook_line = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.notice(record.getMessage())

    def notice(self, text: str) -> None:
        self._rewrite("")
        self._console.print(Text(printable(text)), soft_wrap=True)

    def update(self, progress: Progress) -> None:
        now = time.monotonic()
        pages = progress.pages if progress.refreshed is None else progress.refreshed
        if self._first_pages is None:
            self._first_pages, self._started_at, self._logged_at = pages, now, now
            if self._console.is_terminal:
                self._live.start()
        # Not before a page is in, so that a crawl that cannot start says only why.
        if pages > 1 and not self._is_announced:
            self._is_announced = True
            verb = "Resuming" if self._first_pages else "Crawl"
            self.notice(f"{verb if progress.refreshed is None else 'Refreshing'} {progress.name}")
        rate = (pages - self._first_pages) / max(now - self._started_at, 0.001)
        done = f"{pages:,} of {progress.max_pages:,} pages"
        line = f"{done}, {counted(progress.finds, 'find')}, {rate:.1f} a second"
        if self._console.is_terminal:
            self._spinner.update(text=Text(line))
        elif self._is_notebook:
            if not self._notebook_line or now - self._logged_at >= _SECONDS_BETWEEN_NOTEBOOK_LINES:
                self._logged_at = now
                self._rewrite(line)
        elif now - self._logged_at >= _SECONDS_BETWEEN_LOG_LINES:
            self._logged_at = now
            say(line)

    def close(self) -> None:
        self._rewrite("")
        if self._live.is_started:
            self._live.stop()
        super().close()

    def _rewrite(self, line: str) -> None:
        if line or self._notebook_line:
            padded = line.ljust(len(self._notebook_line))
            print(f"\r{padded}", end="" if line else "\r", file=sys.stderr, flush=True)
            self._notebook_line = line
