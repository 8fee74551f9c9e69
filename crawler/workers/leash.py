"""Keeps a process from outliving its parent: when standard input closes, it stops as on Ctrl-C.

A pipe closes on every system, and however the parent ends. Its first line is JSON, with the parent's
orders, which so show neither in a file nor in the list of processes.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from typing import Any, BinaryIO

# -P, as a folder called `storage` or `crawler` in the current one must not be imported.
PYTHON = (sys.executable, "-P")


def away_from_terminal() -> dict[str, Any]:
    """Options for starting a process. The terminal's Ctrl-C is for the parent alone."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}


def take_standard_input() -> BinaryIO:
    """For a thread to wait on. On Windows, loading a library can hang while a thread reads descriptor 0."""
    taken = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    return taken


def put_on_leash(seconds_after_each_interrupt: float) -> Any:
    """Gives the orders, or None if the parent has gone already."""
    with take_standard_input() as leash:
        line = leash.readline()
        if not line.endswith(b"\n"):
            return None
        signal.signal(signal.SIGINT, signal.default_int_handler)
        arguments = os.dup(leash.fileno()), seconds_after_each_interrupt
        threading.Thread(target=_stop_when_closed, args=arguments, daemon=True).start()
    return json.loads(line)


def _stop_when_closed(descriptor: int, seconds: float) -> None:
    """Scrapy waits for its downloads after one interrupt, and not after two. A crawl survives a kill too."""
    try:
        os.read(descriptor, 1)
        for _ in range(2):
            if sys.platform == "win32":
                signal.raise_signal(signal.SIGINT)
            else:
                os.kill(os.getpid(), signal.SIGINT)  # Unlike raise_signal, it wakes the main thread.
            time.sleep(seconds)
    finally:
        os._exit(1)
