"""Run as a script: parse standard input, and exit at once if that takes too much time or memory."""

import os
import sys
import threading
import time
import tracemalloc

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

MAX_SECONDS = 1.0
"""Of processor time, so that a busy machine refuses no more than an idle one."""
MAX_BYTES = 250 << 20
TOO_SLOW, TOO_LARGE = 3, 4


def _watch(started: float) -> None:
    # The parser releases the GIL, and takes its memory from Python.
    while time.process_time() - started < MAX_SECONDS:
        if tracemalloc.get_traced_memory()[1] > MAX_BYTES:
            os._exit(TOO_LARGE)
        time.sleep(0.005)
    os._exit(TOO_SLOW)


if __name__ == "__main__":
    page = sys.stdin.buffer.read()
    tracemalloc.start()
    threading.Thread(target=_watch, args=(time.process_time(),), daemon=True).start()
    tree = LexborHTMLParser(page, options=LexborDocumentOptions.WO_EVENTS)
    os._exit(TOO_LARGE if tracemalloc.get_traced_memory()[1] > MAX_BYTES else 0)
