"""From the command to its first request, beside a spider that only crawls."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.speed.crawling import skimhound_crawl
from benchmarks.speed.measure import Comparison, Figure, run_measured
from tests.support.crawling import health
from tests.support.site import Site

_ROUNDS = 7
_PEER = Path(__file__).with_name("crawlspider_peer.py")


def compare(_: Namespace) -> Iterator[Comparison]:
    commands: dict[str, Callable[[str], object]] = {
        "Skimhound": lambda seed: skimhound_crawl(seed, "--about=disease", "--delay=0"),
        "CrawlSpider": lambda seed: run_measured([sys.executable, _PEER, seed]),
    }
    waits = dict.fromkeys(commands, float("inf"))
    for name in list(commands) * _ROUNDS:
        with Site({"/": health()}) as site:
            start = time.monotonic()
            commands[name](site.url())
        waits[name] = min(waits[name], site.hits[0].time - start)
    figures = [Figure(name, 1000 * wait) for name, wait in waits.items()]
    yield Comparison(
        "To the first request", "ms", figures, f"{figures[0].value / figures[1].value:.2f} × the wait"
    )
