"""Hands tasks out in batches, a bounded number ahead, and gives the results in the order of the tasks."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import TypeVar

from skimhound.batch.judging import Judge, Task, TaskResult

T = TypeVar("T")

# Some tens of milliseconds of work: enough to dwarf the cost of handing it over.
_BATCH_TASKS, _BATCH_BYTES = 64, 2 << 20
_BATCH_ITEMS = 1024


class Judges(Judge):
    """Whoever does the tasks. Here that is the calling thread, as it always is for `judge`."""

    @property
    def batches_ahead(self) -> int:
        return 0

    def submit(self, tasks: Sequence[Task]) -> Future[list[TaskResult]]:
        done: Future[list[TaskResult]] = Future()
        done.set_result(list(map(self.judge, tasks)))
        return done


def judge_in_order(
    items: Iterable[tuple[T, Task | None]], judges: Judges
) -> Iterator[tuple[T, TaskResult | None]]:
    """Each item comes back with the result of its task, if it has one."""
    waiting: deque[tuple[list[tuple[T, bool]], Future[list[TaskResult]] | None]] = deque()

    def take_first() -> Iterator[tuple[T, TaskResult | None]]:
        batch, future = waiting.popleft()
        results = iter(future.result() if future else ())
        return ((item, next(results) if has_task else None) for item, has_task in batch)

    def may_take_first() -> bool:
        future = waiting[0][1]
        return future is None or future.done() or len(waiting) > judges.batches_ahead

    batch: list[tuple[T, bool]] = []
    tasks: list[Task] = []
    size = 0
    for item, task in items:
        if task is None and not batch and not waiting:
            yield item, None
            continue
        batch.append((item, task is not None))
        if task is not None:
            tasks.append(task)
            size += task.size
        if len(tasks) >= _BATCH_TASKS or size >= _BATCH_BYTES or len(batch) >= _BATCH_ITEMS:
            waiting.append((batch, judges.submit(tasks) if tasks else None))
            batch, tasks, size = [], [], 0
            while waiting and may_take_first():
                yield from take_first()
    waiting.append((batch, judges.submit(tasks) if tasks else None))
    while waiting:
        yield from take_first()
