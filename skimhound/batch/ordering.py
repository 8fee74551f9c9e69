"""Fetch the rows that have only a URL, a few at a time, and keep everything in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Awaitable, Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from classifier.errors import SkimhoundError
from skimhound.batch.problems import Problem, problem_with
from storage.files.rows import Row

if TYPE_CHECKING:
    from crawler.web.fetcher import Fetcher
    from skimhound.batch.fetching import BackgroundFetcher

T = TypeVar("T")

# Few enough that all their probes, on one host at the default delay, arrive before the deadline.
ROWS_AHEAD = 16


def fetch_in_order(
    items: Iterable[T | Problem | Row],
    online: Callable[[Row, Fetcher], Awaitable[T]],
    delay: float | None = None,
) -> Generator[T | Problem, None, None]:
    """Each Row is replaced by what `online` makes of it. The other items are finished already."""
    waiting: deque[T | Problem | Future[T | Problem]] = deque()
    fetcher: BackgroundFetcher | None = None

    async def fetch(row: Row, fetcher: Fetcher) -> T | Problem:
        try:
            return await online(row, fetcher)
        except SkimhoundError as error:
            return problem_with(row, str(error))

    def take_first() -> T | Problem:
        first = waiting.popleft()
        return first.result() if isinstance(first, Future) else first

    with ExitStack() as stack:
        for item in items:
            if isinstance(item, Row):
                fetcher = fetcher or stack.enter_context(_new_fetcher(delay))
                waiting.append(fetcher.submit(partial(fetch, item)))
            else:
                waiting.append(item)
            while waiting and (len(waiting) >= ROWS_AHEAD or _is_ready(waiting[0])):
                yield take_first()
        while waiting:
            yield take_first()


def _is_ready(item: object) -> bool:
    return not isinstance(item, Future) or item.done()


def _new_fetcher(delay: float | None) -> BackgroundFetcher:
    # Imported here, so that work on files does not wait for the HTTP client to load.
    from skimhound.batch.fetching import BackgroundFetcher

    return BackgroundFetcher(delay)
