"""`python -m skimhound`, on a leash: when standard input closes, the command stops as on Ctrl-C.

A pipe closes on every system, and however the server ends. Its first line is JSON, with the seeds and
what the command is to read as its own standard input. So no tab shows in a file or in the list of processes.
"""

import io
import json
import os
import runpy
import signal
import sys
import threading
import time

_SECONDS_AFTER_EACH_INTERRUPT = 2


def main() -> None:
    # On Windows, loading a library can hang while another thread reads descriptor 0.
    leash = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    line = leash.readline()
    if not line.endswith(b"\n"):
        return
    given = json.loads(line)
    sys.argv += ["--", *given["seeds"]]
    sys.stdin = io.TextIOWrapper(io.BytesIO(given["input"].encode()), "utf-8")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_stop_when_closed, args=(os.dup(leash.fileno()),), daemon=True).start()
    leash.close()
    runpy.run_module("skimhound", run_name="__main__")


def _stop_when_closed(descriptor: int) -> None:
    """Scrapy waits for its downloads after one interrupt, and not after two. A crawl survives a kill too."""
    try:
        os.read(descriptor, 1)
        for _ in range(2):
            if sys.platform == "win32":
                signal.raise_signal(signal.SIGINT)
            else:
                os.kill(os.getpid(), signal.SIGINT)  # Unlike raise_signal, it wakes the main thread.
            time.sleep(_SECONDS_AFTER_EACH_INTERRUPT)
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
