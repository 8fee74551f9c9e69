"""Starts a run's helpers, passes on what they say, and stops them."""

import json
import logging
import os
import subprocess
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from classifier.errors import SkimhoundError
from crawler.notices import notices
from crawler.workers.leash import PYTHON, away_from_terminal
from storage.store import Store

_SECONDS_BEFORE_A_KILL = 10
_SECONDS_BETWEEN_EQUAL_NOTICES = 30


class Team:
    """A helper that dies is not replaced. Its leases go to the other workers."""

    def __init__(self, store: Store, orders: Mapping[str, Any]) -> None:
        self._environment = os.environ | store.child_environment
        self._orders = json.dumps(orders).encode() + b"\n"
        self._helpers: dict[subprocess.Popen[bytes], threading.Thread] = {}
        self._is_stopping = False
        self._once = _Once()

    def start(self, size: int) -> None:
        notices.addFilter(self._once)
        for _ in range(size):
            try:
                helper = subprocess.Popen(
                    [*PYTHON, "-m", "crawler.workers.helper"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=self._environment,
                    **away_from_terminal(),
                )
            except OSError as error:
                raise SkimhoundError(f"Cannot start a worker: {error.strerror}.") from error
            self._helpers[helper] = threading.Thread(target=self._attend, args=(helper,), daemon=True)
            self._helpers[helper].start()

    def stop(self) -> None:
        self._is_stopping = True
        for helper in self._helpers:
            assert helper.stdin
            with suppress(OSError):
                helper.stdin.close()
        deadline = time.monotonic() + _SECONDS_BEFORE_A_KILL
        for helper, attendant in self._helpers.items():
            attendant.join(max(deadline - time.monotonic(), 0))
            helper.kill()
            helper.wait()
        notices.removeFilter(self._once)

    def _attend(self, helper: "subprocess.Popen[bytes]") -> None:
        assert helper.stdin and helper.stdout
        with suppress(OSError, ValueError):  # It has died, or been stopped.
            helper.stdin.write(self._orders)
            helper.stdin.flush()
        cause = None
        with helper.stdout, suppress(ValueError):  # A kill can cut a line short.
            for kind, text in map(json.loads, helper.stdout):
                if kind == "failure":
                    cause = text
                else:
                    notices.warning("%s", text)
        if (status := helper.wait()) and not self._is_stopping:
            cause = cause or f"Its process, {helper.pid}, ended with status {status}."
            notices.warning("A worker has stopped, and the others go on. %s", cause)


class _Once(logging.Filter):
    """Each worker would say the same."""

    def __init__(self) -> None:
        super().__init__()
        self._said_at: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        now, text = time.monotonic(), record.getMessage()
        said_at = self._said_at.copy().items()
        self._said_at = {said: at for said, at in said_at if now - at < _SECONDS_BETWEEN_EQUAL_NOTICES}
        is_new = text not in self._said_at
        self._said_at.setdefault(text, now)
        return is_new
