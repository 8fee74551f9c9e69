"""Starts, watches and stops this server's crawls."""

import asyncio
from typing import Any

from extension.server.crawls.job import Job
from extension.server.crawls.orders import Order
from extension.server.crawls.progress import Progress, read_progress
from extension.server.replies import ApiError
from storage.store import Store

MAX_RUNNING = 3

_MAX_REMEMBERED = 100


class Supervisor:
    def __init__(self, store: Store, model: str) -> None:
        self._store = store
        self._model = model
        self._jobs: dict[str, Job] = {}

    def start(self, order: Order) -> None:
        ended = [name for name, job in self._jobs.items() if job.task.done()]
        if len(self._jobs) - len(ended) >= MAX_RUNNING:
            raise ApiError(429, f"{MAX_RUNNING} crawls are running already. Stop one, or wait for it to end.")
        for name in ended[:-_MAX_REMEMBERED]:
            del self._jobs[name]
        self._jobs[order.name] = Job(order, self._store, self._model)

    async def stop(self, name: str) -> None:
        job = self._jobs.get(name)
        if job and not job.task.done():
            job.stop()
        elif (await self.status(name))["state"] == "running":
            raise ApiError(409, "This crawl was started elsewhere. Stop it there, with Ctrl-C.")

    async def status(self, name: str) -> dict[str, Any]:
        """Of any crawl in the store, and of those that this server has tried to start."""
        job = self._jobs.get(name)
        # Before the store is read, so that a crawl that has stopped comes with its final counts.
        is_at_work = job is not None and not job.task.done()
        stored = await asyncio.to_thread(read_progress, self._store, name)
        if stored is None and (job is None or job.is_stored):
            raise ApiError(404, "There is no crawl of that name in this store.")
        progress = stored or Progress(max_pages=job.max_pages if job else 0)
        stop_reason = message = None
        if job and is_at_work:
            state = "stopping" if job.is_stopping else "running" if stored else "starting"
        elif progress.is_running:
            state = "running"
        elif job and job.failure and progress.stop_reason in (None, "failed", "interrupted"):
            state, stop_reason, message = "failed", "failed", job.failure
        elif progress.stop_reason == "failed":
            state, stop_reason, message = "failed", "failed", "The crawl failed. Resume it to see why."
        else:
            state, stop_reason = "stopped", progress.stop_reason or "interrupted"
        return {
            "name": name,
            "state": state,
            "pages": progress.pages,
            "finds": progress.finds,
            "max_pages": progress.max_pages,
            "stop_reason": stop_reason,
            "message": message,
        }

    async def close(self) -> None:
        for job in self._jobs.values():
            job.stop()
        await asyncio.gather(*(job.task for job in self._jobs.values()))
