"""Runs the real commands in forked processes, which spares each the time to start, and kills them."""

import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence

from sqlalchemy import Engine, event

from skimhound.cli import cli

_SHARE_SPARED = 0.2
_SECONDS_TO_HANG = 300


class Killer:
    """Half of the kills come by the clock, and half right after a statement, as in mid-transaction."""

    def __init__(self, chance: random.Random) -> None:
        self.kills: Counter[str] = Counter()
        self._chance = chance
        self._lengths: dict[str, tuple[float, int]] = {}

    def run(self, kind: str, arguments: Sequence[str], after_a_kill: Callable[[], None]) -> None:
        """Until it has come to its end once. The first of its kind is spared, to learn how long they are."""
        while True:
            seconds, statements = _SECONDS_TO_HANG, 0
            if kind in self._lengths and self._chance.random() > _SHARE_SPARED:
                most_seconds, most_statements = self._lengths[kind]
                if self._chance.random() < 0.5:
                    seconds = self._chance.uniform(0, most_seconds)
                else:
                    statements = self._chance.randint(1, most_statements)
            started = time.monotonic()
            if (count := run_command(arguments, seconds, statements)) is not None:
                self._lengths.setdefault(kind, (min(time.monotonic() - started, 1), count))
                return
            assert statements or seconds < _SECONDS_TO_HANG, f"{arguments} hung"
            self.kills[kind] += 1
            after_a_kill()


def run_command(
    arguments: Sequence[str], seconds: float = _SECONDS_TO_HANG, statements: int = 0
) -> int | None:
    """Gives the number of its statements, or None if it was killed after so many, or after so long."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        if (pid := os.fork()) == 0:
            _be_the_command(arguments, statements, output.fileno())
        deadline = time.monotonic() + seconds
        while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
            if time.monotonic() >= deadline:
                os.kill(pid, signal.SIGKILL)
            time.sleep(0.002)
        status = os.waitstatus_to_exitcode(ended[1])
        output.seek(0)
        said = output.read()
    if status == -signal.SIGKILL:
        return None
    assert status == 0 and "Traceback" not in said, f"{arguments} failed:\n{said}"
    return int(said.split()[-1])


def _be_the_command(arguments: Sequence[str], statements: int, output: int) -> None:
    count, status = 0, 1

    def after_a_statement(*_: object) -> None:
        nonlocal count
        if (count := count + 1) == statements:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        for stream in (1, 2):
            os.dup2(output, stream)
        event.listen(Engine, "after_cursor_execute", after_a_statement)
        status = cli.main(list(arguments), standalone_mode=False) or 0
        print(count, flush=True)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
    finally:
        os._exit(status)
