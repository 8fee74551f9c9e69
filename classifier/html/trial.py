"""Parse a page on trial, in a helper process that ends itself if that takes too much time or memory."""

import atexit
import os
import threading
import time
import tracemalloc

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from classifier.errors import HelperDiedError, HelperStartError, PageRefusedError
from classifier.processes import HelperPool

_TOO_SLOW, _TOO_LARGE = 3, 4

helpers = HelperPool(__name__, max_idle=2)
atexit.register(helpers.close)


def parse_on_trial(data: bytes, seconds: float, max_bytes: int) -> None:
    """Raises PageRefusedError if the page fails. The `seconds` are of processor time."""
    try:
        with helpers.borrow() as helper:
            helper.call(_parse, data, seconds, max_bytes)
    except HelperStartError as error:
        raise PageRefusedError(f"The page must first be parsed in another process. {error}") from error
    except HelperDiedError as error:
        raise PageRefusedError(
            "The page's tags are so nested or crowded that parsing it would take too long."
            if error.status == _TOO_SLOW
            else "The page has so many unclosed tags that parsing it would take too much memory."
        ) from error


def _parse(data: bytes, seconds: float, max_bytes: int) -> None:
    """Finer than a call's own limits: it works on every system, and a busy machine refuses no more."""
    deadline, is_parsed = time.process_time() + seconds, threading.Event()

    def watch() -> None:
        # The parser releases the GIL, and takes its memory from Python.
        while not is_parsed.wait(0.005) and tracemalloc.get_traced_memory()[1] <= max_bytes:
            if time.process_time() > deadline:
                os._exit(_TOO_SLOW)
        if tracemalloc.get_traced_memory()[1] > max_bytes:
            os._exit(_TOO_LARGE)

    tracemalloc.start()
    (watcher := threading.Thread(target=watch, daemon=True)).start()
    tree = LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS)
    is_parsed.set()
    watcher.join()
    tracemalloc.stop()
    del tree  # Only now, as freeing it is no part of the trial.
