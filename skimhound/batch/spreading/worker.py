"""A process that judges batches: a pickle in, a pickle out. It ends when its input does."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

from crawler.workers.leash import PYTHON, away_from_terminal
from skimhound.batch.judging import Outcome, Task, judge
from skimhound.batch.spreading.packed_model import PackedModel

_LENGTH_BYTES = 8


class WorkerGoneError(Exception):
    pass


class Worker:
    """The parent's end. Unlike with multiprocessing, one that dies takes no other with it."""

    def __init__(self) -> None:
        try:
            self._process = subprocess.Popen(
                [*PYTHON, "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                **away_from_terminal(),
            )
        except OSError as error:
            raise WorkerGoneError from error

    def load(self, model: PackedModel) -> None:
        self._ask(model)

    def judge(self, tasks: Sequence[Task]) -> list[Outcome]:
        outcomes: list[Outcome] = self._ask(tasks)
        return outcomes

    def kill(self) -> None:
        """Any thread may call this."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:  # Closing its input may try to send what is left.
            pass
        self._process.wait()

    def _ask(self, message: object) -> Any:
        assert self._process.stdin and self._process.stdout
        _send(self._process.stdin, message)
        return _receive(self._process.stdout)


def _send(pipe: IO[bytes], message: object) -> None:
    # In one piece, so that the thread waits for the interpreter's lock once, and not for every frame.
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    try:
        pipe.write(len(data).to_bytes(_LENGTH_BYTES))
        pipe.write(data)
        pipe.flush()
    except OSError as error:
        raise WorkerGoneError from error


def _receive(pipe: IO[bytes]) -> Any:
    length = int.from_bytes(head := pipe.read(_LENGTH_BYTES))
    if len(head) < _LENGTH_BYTES or len(data := pipe.read(length)) < length:
        raise WorkerGoneError
    return pickle.loads(data)


def _serve() -> None:
    orders, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    try:
        model = _receive(orders).open()
        _send(replies, None)
        while True:
            _send(replies, [judge(model, task) for task in _receive(orders)])
    except WorkerGoneError:  # Here it is the parent that has gone.
        os._exit(0)


if __name__ == "__main__":
    _serve()
