"""Worker processes on this machine. They start only once the input has proved large, and nothing waits."""

import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from queue import SimpleQueue

from classifier.errors import HelperDiedError, HelperStartError, SkimhoundError
from classifier.model import Model
from classifier.processes import Helper
from skimhound.batch.judging import Extras, Judge, Task, TaskResult, failed
from skimhound.batch.parallel.batches import Judges
from skimhound.batch.parallel.packed_model import PackedModel
from skimhound.terminal import say

SECONDS_ALONE = 0.2
"""The work that is done before any worker is started. It is about what starting one costs."""
SECONDS_OF_WAITING = 0.0
"""How long a batch waits for the first worker, before the caller does it."""

# One process reads the input, and it cannot keep more than these busy.
_MOST_BY_DEFAULT = 16
_STARTS = 3
_DEADLY = "The process that worked on this page died twice, perhaps for lack of memory."


def default_worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_BY_DEFAULT)


class Pool(Judges):
    """Each worker has a thread here that feeds it. Until one is ready, the caller does the tasks itself."""

    def __init__(self, model: Model, packed: PackedModel, size: int, extras: Extras) -> None:
        super().__init__(model, extras)
        self._packed, self._size = packed, size
        self._seconds_alone = 0.0
        self._jobs: SimpleQueue[tuple[Sequence[Task], Future[list[TaskResult]]] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._has_a_worker = threading.Event()
        self._lock = threading.Lock()
        self._workers: set[Helper] = set()
        self._is_closed = False

    @property
    def batches_ahead(self) -> int:
        """Enough that the others go on while one is on a slow page."""
        return 4 * len(self._threads)

    def submit(self, tasks: Sequence[Task]) -> Future[list[TaskResult]]:
        if self._seconds_alone >= SECONDS_ALONE:
            self.grow()
        if self._has_a_worker.wait(SECONDS_OF_WAITING):
            future: Future[list[TaskResult]] = Future()
            self._jobs.put((tasks, future))
            return future
        start = time.thread_time()
        future = super().submit(tasks)
        self._seconds_alone += time.thread_time() - start
        return future

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for worker in self._workers:
                worker.kill()
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def grow(self) -> None:
        """By one for each batch, so that a middling input does not start them all."""
        if len(self._threads) < self._size:
            thread = threading.Thread(target=self._feed, daemon=True)
            thread.start()
            self._threads.append(thread)

    def _feed(self) -> None:
        try:
            worker = self._start_worker()
        except SkimhoundError as error:
            self._warn(f"{error} The work goes on without it.")
            return
        self._has_a_worker.set()
        while (job := self._jobs.get()) and not self._is_closed:
            tasks, future = job
            try:
                results, worker = self._judge(tasks, worker)
                future.set_result(results)
            except Exception as error:
                future.set_exception(error)
        self._dismiss(worker)

    def _judge(self, tasks: Sequence[Task], worker: Helper) -> tuple[list[TaskResult], Helper]:
        """If the worker dies, a new one takes the tasks singly, which shows whether one is to blame."""
        try:
            return worker.call(_judge_all, tasks), worker
        except HelperDiedError:
            self._warn("A worker process died. Its pages go to a new one.")
            worker = self._replace(worker)
        results = []
        for task in tasks:
            try:
                results += worker.call(_judge_all, [task])
            except HelperDiedError:
                worker = self._replace(worker)
                results.append(failed(task, _DEADLY))
        return results, worker

    def _replace(self, worker: Helper) -> Helper:
        self._dismiss(worker)
        return self._start_worker()

    def _start_worker(self) -> Helper:
        for _ in range(_STARTS):
            worker = None
            try:
                with self._lock:
                    if self._is_closed:
                        break
                    self._workers.add(worker := Helper(__name__))
                worker.call(_set_up, self._packed, self._extras)
                return worker
            except (HelperStartError, HelperDiedError):
                if worker:
                    self._dismiss(worker)
        raise SkimhoundError("A worker process could not be started.")

    def _dismiss(self, worker: Helper) -> None:
        with self._lock:
            self._workers.discard(worker)
        worker.close()

    def _warn(self, message: str) -> None:
        if not self._is_closed:
            say(f"Warning: {message}")


# The rest runs in the workers.

_judge: Judge


def _set_up(packed: PackedModel, extras: Extras) -> None:
    global _judge
    _judge = Judge(packed.open(), extras)


def _judge_all(tasks: Sequence[Task]) -> list[TaskResult]:
    return list(map(_judge.judge, tasks))
