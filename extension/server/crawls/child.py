"""What a crawl's helper process runs."""

import io
import sys
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from classifier.processes import interrupt_on_stop
from crawler.workers.tuning import collecting_rarely, keep_numpy_to_one_thread

_SECONDS_AFTER_EACH_INTERRUPT = 2


def crawl(options: Mapping[str, Any], examples: str) -> None:
    """The `examples` are read as standard input, so that what a tab showed is in no file."""
    keep_numpy_to_one_thread()
    with collecting_rarely():
        from crawler.options import CrawlOptions

        launch = import_module("crawler.spiders.launch")  # By name, as the server must not depend on Scrapy.
    sys.stdin = io.TextIOWrapper(io.BytesIO(examples.encode()), "utf-8")
    interrupt_on_stop(_SECONDS_AFTER_EACH_INTERRUPT)
    launch.run_crawl(CrawlOptions(**options, like=("-",) if examples else ()))
