"""Helper processes: call a function in another process, which can be limited, stopped and killed.

No library fits. `multiprocessing`, and so `concurrent.futures` and Pebble, runs the user's main script again,
and cannot start a process from a daemonic one, such as a Dask worker. loky puts the current folder on the
path, and gives up a whole pool when one worker dies.

Calls and replies are pickles on the helper's standard input and output, so no argument shows in the list of
processes. A helper ends when its input closes, which happens on every system however the parent ends.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, NoReturn, TypeVar

if __name__ == "__main__":
    # The parent may have found our packages by a path of its own, and PYTHONPATH may hold a user's `crawler`.
    _root = Path(__file__).parents[1]
    _found = (find_spec(name) for name in ("classifier", "storage", "crawler", "extension"))
    if not all(spec and Path(spec.origin or "").parent.parent == _root for spec in _found):
        sys.path.insert(0, str(_root))

from classifier.errors import HelperDiedError, HelperStartError, SkimhoundError, TimeLimitError

T = TypeVar("T")

# -P, as a folder called `storage` or `crawler` in the current one must not be imported.
PYTHON = (sys.executable, "-P")

_READY = b"The helper is ready.\n"
_LENGTH_BYTES = 8


class Helper:
    """A process that imports `module` and then takes calls, one at a time. Close it after use.

    Any thread may stop, kill or close it. What it prints goes to our standard error, unless it is `quiet`.
    """

    def __init__(self, module: str, *, environment: Mapping[str, str] | None = None, quiet: bool = False):
        # The terminal's Ctrl-C is for the parent alone.
        detached: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            detached = {"creationflags": subprocess.CREATE_NO_WINDOW}
        try:
            self._process = subprocess.Popen(
                [*PYTHON, __file__, module],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL if quiet else None,
                env={**os.environ, **(environment or {})},
                **detached,
            )
        except OSError as error:
            raise HelperStartError(f"Cannot start a process: {error.strerror}.") from error
        assert self._process.stdin and self._process.stdout
        self._calls, self._replies = self._process.stdin, self._process.stdout
        self._is_ready = self._is_ending = False

    @property
    def is_usable(self) -> bool:
        # In a forked copy of the parent, `poll` reports the helper as ended, so the two never share it.
        return not self._is_ending and self._process.poll() is None

    def call(
        self,
        function: Callable[..., T],
        *arguments: object,
        seconds: float | None = None,
        max_bytes: int | None = None,
        on_message: Callable[[Any], object] = lambda _: None,
    ) -> T:
        """Gives the function's result, or raises its SkimhoundError. `on_message` gets what it `send`s.

        Anything else ends the helper, with HelperDiedError. `seconds` do not count the helper's start.
        `max_bytes` caps all of its memory, on Linux only.
        """
        try:
            self._wait_until_ready()
            with self._time_limit(seconds):
                _write(self._calls, (function, arguments, max_bytes))
                while (reply := pickle.loads(_read(self._replies)))[0] == "message":
                    on_message(reply[1])
        except EOFError:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)  # Its pipes close a moment before it has a status.
            self.close()
            pid, status = self._process.pid, self._process.returncode
            raise HelperDiedError(f"Its process, {pid}, ended with status {status}.", status) from None
        except BaseException:
            self.close()
            raise
        kind, value = reply
        if kind == "crash":
            self.close()
            raise HelperDiedError(value)
        if kind == "error":
            raise value
        result: T = value
        return result

    async def call_async(self, function: Callable[..., T], *arguments: object, **options: Any) -> T:
        """`call`, on a thread of its own. Cancelling it kills the helper."""
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        thread = ThreadPoolExecutor(1)
        try:
            return await asyncio.wrap_future(
                thread.submit(lambda: self.call(function, *arguments, **options))
            )
        except asyncio.CancelledError:
            self.kill()
            raise
        finally:
            thread.shutdown(wait=False)

    def stop(self) -> None:
        """Has it end: at once, or as on Ctrl-C if its call has asked for that with `interrupt_on_stop`."""
        self._is_ending = True
        with suppress(OSError):
            self._calls.close()

    def kill(self) -> None:
        self._is_ending = True
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self.stop()
        self._replies.close()
        self._process.wait()

    def _wait_until_ready(self) -> None:
        with suppress(ValueError):  # It has been closed.
            # A user's `sitecustomize` may print something first.
            self._is_ready = self._is_ready or any(line.endswith(_READY) for line in self._replies)
        if not self._is_ready:
            raise HelperStartError("Cannot start a process: it ended before it was ready.")

    @contextmanager
    def _time_limit(self, seconds: float | None) -> Iterator[None]:
        if seconds is None:
            yield
            return
        deadline, timer = time.monotonic() + seconds, threading.Timer(seconds, self.kill)
        timer.start()
        try:
            yield
        except EOFError:
            if time.monotonic() < deadline:
                raise
        finally:
            timer.cancel()
            timer.join()
        if time.monotonic() >= deadline:
            raise TimeLimitError(f"It took more than {seconds:g} seconds.")


class HelperPool:
    """Keeps up to `max_idle` quiet helpers between calls. Many threads may borrow at once, and none waits."""

    def __init__(self, module: str, max_idle: int) -> None:
        self._module, self._max_idle = module, max_idle
        self._idle: list[Helper] = []

    @contextmanager
    def borrow(self) -> Iterator[Helper]:
        while (helper := self._take_idle()) and not helper.is_usable:
            helper.close()
        helper = helper or Helper(self._module, quiet=True)
        try:
            yield helper
        finally:
            if helper.is_usable and len(self._idle) < self._max_idle:
                self._idle.append(helper)
            else:
                helper.close()

    def close(self) -> None:
        self._max_idle = 0
        while helper := self._take_idle():
            helper.close()

    def _take_idle(self) -> Helper | None:
        with suppress(IndexError):
            return self._idle.pop()
        return None


def _write(pipe: IO[bytes], value: object) -> None:
    """If the other end has gone, the next read shows it."""
    # In one piece, so that the thread waits for the interpreter's lock once, and not for every frame.
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    with suppress(OSError, ValueError):
        pipe.write(len(data).to_bytes(_LENGTH_BYTES) + data)
        pipe.flush()


def _read(pipe: IO[bytes]) -> bytes:
    with suppress(OSError, ValueError):
        length = int.from_bytes(head := pipe.read(_LENGTH_BYTES))
        if len(head) == _LENGTH_BYTES and len(data := pipe.read(length)) == length:
            return data
    raise EOFError


# The rest runs in the helper.

_to_parent: IO[bytes]
_seconds_after_interrupt = 0.0


def send(message: object) -> None:
    """To the `on_message` of the call that is running. Any thread may send."""
    _write(_to_parent, ("message", message))


def interrupt_on_stop(seconds: float) -> None:
    """For the rest of this call, a stop or the parent's end is Ctrl-C, twice, with `seconds` after each.

    Scrapy waits for its downloads after one interrupt, and not after two.
    """
    global _seconds_after_interrupt
    signal.signal(signal.SIGINT, signal.default_int_handler)
    _seconds_after_interrupt = seconds


def serve(module: str) -> NoReturn:
    global _to_parent, _seconds_after_interrupt
    nothing = os.open(os.devnull, os.O_RDWR)  # First, so that it stands in for a closed standard error.
    from_parent, _to_parent = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(nothing, 0)  # On Windows, loading a library can hang while a thread reads descriptor 0.
    os.dup2(2, 1)
    calls: SimpleQueue[bytes] = SimpleQueue()
    # In a thread, so that the parent's end is noticed in the middle of a call too.
    threading.Thread(target=_take_calls, args=(from_parent, calls), daemon=True).start()
    gc.disable()  # Imports make little garbage, and looking for it takes a quarter of their time.
    import_module(module)
    gc.freeze()
    gc.enable()
    with suppress(KeyboardInterrupt, OSError):
        os.write(_to_parent.fileno(), _READY)
        while call := calls.get():
            reply = _reply_to(call)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            _write(_to_parent, reply)
            _seconds_after_interrupt = 0.0
            del call, reply
    os._exit(0)


def _take_calls(pipe: IO[bytes], calls: SimpleQueue[bytes]) -> None:
    try:
        with suppress(EOFError):
            while True:
                calls.put(_read(pipe))
        calls.put(b"")
        for _ in range(2 if (seconds := _seconds_after_interrupt) else 0):
            if sys.platform == "win32":
                signal.raise_signal(signal.SIGINT)
            else:
                os.kill(os.getpid(), signal.SIGINT)  # Unlike raise_signal, it wakes the main thread.
            time.sleep(seconds)
    finally:
        os._exit(1)


def _reply_to(call: bytes) -> tuple[str, object]:
    try:
        function, arguments, max_bytes = pickle.loads(call)
        with _memory_limit(max_bytes):
            return "result", function(*arguments)
    except SkimhoundError as error:
        return "error", error
    except Exception as error:
        traceback.print_exc()
        return "crash", " ".join(f"{type(error).__name__}: {error}".split())[:300]


@contextmanager
def _memory_limit(max_bytes: int | None) -> Iterator[None]:
    if sys.platform == "linux" and max_bytes:
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        lowest = max_bytes if soft == resource.RLIM_INFINITY else min(soft, max_bytes)
        resource.setrlimit(resource.RLIMIT_DATA, (lowest, hard))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
    else:
        yield


if __name__ == "__main__":
    # By its own name, which is where the functions that it calls will look for `send`.
    import_module("classifier.processes").serve(sys.argv[1])
