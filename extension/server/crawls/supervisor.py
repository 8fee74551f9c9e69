"""Starts, watches and stops this server's crawls."""

import asyncio
from operator import itemgetter
from typing import Any

from extension.server.crawls.job import Job
from extension.server.crawls.orders import Order
from extension.server.crawls.progress import Progress, read_progress
from extension.server.replies import ApiError
from extension.server.stores import Stores
from storage.queries.overview import watched_crawls
from storage.store import Store

MAX_RUNNING = 3

_MAX_REMEMBERED = 100
_NO_SUCH_CRAWL = "There is no crawl of that name in this store."


class Supervisor:
    def __init__(self, stores: Stores, model: str) -> None:
        self._stores = stores
        self._model = model
        self._jobs: dict[str, Job] = {}

    def start(self, order: Order) -> None:
        self._launch(order, self._stores.own, self._model)

    async def resume(self, order: Order) -> None:
        store = await self._stores.holding(order.name)
        stored = await asyncio.to_thread(read_progress, store, order.name)
        if stored is None:
            raise ApiError(404, _NO_SUCH_CRAWL)
        if stored.is_running or self._at_work(order.name):
            raise ApiError(409, "This crawl is running already.")
        if stored.has_login:  # Without it, a refresh would take its pages for gone.
            raise ApiError(409, "This crawl had a login, which is never stored. Give it again in a terminal.")
        self._launch(order, store, None)

    async def listing(self) -> dict[str, Any]:
        """Where two stores have a crawl of one name, only the one that the other routes mean."""

        def read() -> dict[str, list[dict[str, Any]]]:
            return {store.location: watched_crawls(store) for store in self._stores.all()}

        by_store = await asyncio.to_thread(read)
        crawls: dict[str, dict[str, Any]] = {}
        for location, found in reversed(by_store.items()):
            crawls |= {crawl["name"]: crawl | {"store": location} for crawl in found}
        for name, crawl in crawls.items():
            crawl["can_stop"] = self._at_work(name) is not None
        latest_first = sorted(crawls.values(), key=itemgetter("updated_at"), reverse=True)
        return {"crawls": latest_first, "stores": list(by_store)}

    def _at_work(self, name: str) -> Job | None:
        return job if (job := self._jobs.get(name)) and not job.task.done() else None

    def _launch(self, order: Order, store: Store, model: str | None) -> None:
        ended = [name for name, job in self._jobs.items() if job.task.done()]
        if len(self._jobs) - len(ended) >= MAX_RUNNING:
            raise ApiError(429, f"{MAX_RUNNING} crawls are running already. Stop one, or wait for it to end.")
        for name in ended[:-_MAX_REMEMBERED]:
            del self._jobs[name]
        self._jobs[order.name] = Job(order, store, model)

    async def stop(self, name: str) -> None:
        if job := self._at_work(name):
            job.stop()
        elif (await self.status(name))["state"] == "running":
            raise ApiError(409, "This crawl was started elsewhere. Stop it there, with Ctrl-C.")

    async def status(self, name: str) -> dict[str, Any]:
        """Of any crawl in the store, and of those that this server has tried to start."""
        job = self._jobs.get(name)
        # Before the store is read, so that a crawl that has stopped comes with its final counts.
        is_at_work = job is not None and not job.task.done()
        stored = await asyncio.to_thread(read_progress, await self._stores.holding(name), name)
        if stored is None and (job is None or job.left_at):
            raise ApiError(404, _NO_SUCH_CRAWL)
        progress = stored or Progress(max_pages=job.max_pages if job else 0)
        stop_reason = message = None
        # Not if another run has come since.
        failure = job.failure if job and job.left_at == progress.updated_at else None
        if job and is_at_work:
            state = "stopping" if job.is_stopping else "running" if stored else "starting"
        elif progress.is_running:
            state = "running"
        elif failure and progress.stop_reason in (None, "failed", "interrupted"):
            state, stop_reason, message = "failed", "failed", failure
        elif progress.stop_reason == "failed":
            state, stop_reason, message = "failed", "failed", "The crawl failed. Resume it to see why."
        else:
            state, stop_reason = "stopped", progress.stop_reason or "interrupted"
            # A run that could not start has left the crawl as it was.
            message = failure
        return {
            "name": name,
            "state": state,
            "pages": progress.pages,
            "finds": progress.finds,
            "max_pages": progress.max_pages,
            "stop_reason": stop_reason,
            "message": message,
            "label": progress.label,
            "new_finds": progress.new_finds,
            "best": progress.best,
        }

    async def close(self) -> None:
        for job in self._jobs.values():
            job.stop()
        await asyncio.gather(*(job.task for job in self._jobs.values()))
