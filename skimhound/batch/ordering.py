"""Work through rows in order, while the pages of the next few are being fetched."""

from __future__ import annotations

from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from classifier.errors import SkimhoundError
from skimhound.batch.problems import Problem
from storage.files.rows import Row

if TYPE_CHECKING:
    from crawler.web.fetcher import Fetcher
    from skimhound.batch.fetching import BackgroundFetcher

T = TypeVar("T")

# Few enough that all their probes, on one host at the default delay, arrive before the deadline.
ROWS_AHEAD = 16


def map_rows(
    rows: Iterable[Row],
    offline: Callable[[Row], T],
    online: Callable[[Row, Fetcher], Awaitable[T]],
    delay: float | None = None,
) -> Iterator[tuple[Row, T | Problem]]:
    """Give each row with content to `offline`, and each that has only a URL to `online`."""
    waiting: deque[tuple[Row, Future[T] | None]] = deque()
    fetcher: BackgroundFetcher | None = None

    def finish(row: Row, fetch: Future[T] | None) -> tuple[Row, T | Problem]:
        if row.problem is not None:
            return row, Problem(row, row.problem)
        try:
            return row, fetch.result() if fetch else offline(row)
        except SkimhoundError as error:
            return row, Problem(row, str(error))

    with ExitStack() as stack:
        for row in rows:
            if row.needs_fetch:
                fetcher = fetcher or stack.enter_context(_new_fetcher(delay))
                waiting.append((row, fetcher.submit(partial(online, row))))
            else:
                waiting.append((row, None))
            while waiting and (len(waiting) >= ROWS_AHEAD or _is_ready(waiting[0][1])):
                yield finish(*waiting.popleft())
        while waiting:
            yield finish(*waiting.popleft())


def _is_ready(fetch: Future[T] | None) -> bool:
    return fetch is None or fetch.done()


def _new_fetcher(delay: float | None) -> BackgroundFetcher:
    # Imported here, so that work on files does not wait for the HTTP client to load.
    from skimhound.batch.fetching import BackgroundFetcher

    return BackgroundFetcher(delay)
