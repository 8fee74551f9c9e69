"""A worker that joins its parent's crawl. What the user should hear goes to the parent, as lines of JSON."""

import json
import logging
import os
import signal
import sys
from contextlib import suppress
from typing import Any

from crawler.notices import notices
from crawler.workers.leash import put_on_leash

_SECONDS_AFTER_EACH_INTERRUPT = 3


class _ToParent(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        # Whatever else prints must not mix with these lines.
        self._pipe = os.dup(1)
        os.dup2(2, 1)

    def emit(self, record: logging.LogRecord) -> None:
        self.send("notice", record.getMessage())

    def send(self, kind: str, text: str) -> None:
        with suppress(OSError):
            os.write(self._pipe, json.dumps([kind, text]).encode() + b"\n")


def _work(orders: dict[str, Any]) -> int:
    # Until it joins the crawl it has nothing to hand back, and an interrupted import can fail loudly.
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))
    from classifier.errors import SkimhoundError
    from crawler.options import CrawlOptions
    from crawler.spiders.launch import help_crawl

    signal.signal(signal.SIGINT, signal.default_int_handler)
    parent = _ToParent()
    notices.addHandler(parent)
    notices.propagate = False
    try:
        help_crawl(CrawlOptions(name=orders["name"], refresh=orders["refresh"]), orders["settings"])
    except SkimhoundError as error:
        parent.send("failure", str(error))
        return 1
    return 0


def main() -> int:
    try:
        orders = put_on_leash(_SECONDS_AFTER_EACH_INTERRUPT)
        return _work(orders) if orders else 0
    except KeyboardInterrupt:
        return 0
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


if __name__ == "__main__":
    sys.exit(main())
