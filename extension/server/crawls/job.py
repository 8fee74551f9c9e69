"""One crawl that this server runs."""

import asyncio
import json
import os
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress

from classifier.errors import SkimhoundError
from extension.server.crawls.orders import Order
from extension.server.crawls.progress import read_progress
from extension.server.processes import kill, start_module
from storage.store import Store

_SECONDS_BEFORE_A_KILL = 6
_KEPT_OUTPUT_BYTES = 1 << 14
_ERROR = "Error: "


class Job:
    def __init__(self, order: Order, store: Store, model: str) -> None:
        self.max_pages = order.max_pages
        self.failure: str | None = None
        self.is_stopping = False
        self.is_stored = False
        """Whether it left a crawl in the store. One that is missing later was deleted."""
        self._store = store
        self._command = [
            "crawl",
            f"--name={order.name}",
            f"--model={model}",
            f"--scope={order.scope}",
            f"--max-pages={order.max_pages}",
        ]
        self._process: Process | None = None
        self.task = asyncio.create_task(self._run(order))

    def stop(self) -> None:
        if not (self.task.done() or self.is_stopping):
            self.is_stopping = True
            asyncio.get_running_loop().call_later(_SECONDS_BEFORE_A_KILL, self._kill)
            if self._process and self._process.stdin:
                self._process.stdin.close()

    def _kill(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()

    async def _run(self, order: Order) -> None:
        try:
            failure = await self._crawl(order.seeds, order.examples)
            if order.spare_seeds and not self.is_stopping and await self._led_nowhere(order):
                failure = await self._crawl(order.spare_seeds)
            self.is_stored = await asyncio.to_thread(read_progress, self._store, order.name) is not None
        except SkimhoundError as error:
            failure = str(error)
        self.failure = None if self.is_stopping else failure

    async def _led_nowhere(self, order: Order) -> bool:
        progress = await asyncio.to_thread(read_progress, self._store, order.name)
        return progress is not None and progress.pages <= len(order.seeds) < order.max_pages

    async def _crawl(self, seeds: tuple[str, ...], examples: str = "") -> str | None:
        """Gives the cause, if it fails."""
        like = ["--like=-"] if examples else []
        self._process = process = await start_module(
            "extension.server.crawls.child",
            *self._command,
            *like,
            stdout=DEVNULL,
            stderr=PIPE,
            env=os.environ | self._store.child_environment,
        )
        assert process.stdin and process.stderr
        output = b""
        try:
            if self.is_stopping:
                return None
            process.stdin.write(json.dumps({"seeds": seeds, "input": examples}).encode() + b"\n")
            while piece := await process.stderr.read(_KEPT_OUTPUT_BYTES):
                output = (output + piece)[-_KEPT_OUTPUT_BYTES:]
            status = await process.wait()
        finally:
            await kill(process)
        return _cause(output.decode("utf-8", "replace"), status) if status else None


def _cause(output: str, status: int) -> str:
    lines = [line for line in output.splitlines() if line.strip()]
    if errors := [line for line in lines if line.startswith(_ERROR)]:
        return errors[-1].removeprefix(_ERROR)
    if status > 0 and lines:
        return f"The crawl failed: {lines[-1][:300]}"
    return f"The crawl's process was ended from outside (status {status})."
