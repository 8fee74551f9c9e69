"""Times whole crawls, by the pages that the server sent."""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from pathlib import Path

from benchmarks.speed.measure import Comparison, Cost, Figure, run_measured

ROUNDS = 3

Crawl = Callable[[int], Cost]
"""It takes a budget of pages."""


def skimhound_crawl(*arguments: str, program: Sequence[str] = (sys.executable, "-m", "skimhound")) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return run_measured([*program, "crawl", *arguments, f"--db={folder}/speed.db"])


def race(work: str, crawls: Mapping[str, Crawl], pages: int, count_pages: Callable[[], int]) -> Comparison:
    """The crawlers take turns, and each one's best round counts. `count_pages` gives the total so far.

    A crawl of one page gives the cost of starting.
    """
    runs: defaultdict[tuple[str, int], list[tuple[int, Cost]]] = defaultdict(list)
    for _, budget, name in product(range(ROUNDS), (pages, 1), crawls):
        before, cost = count_pages(), crawls[name](budget)
        runs[name, budget].append((count_pages() - before, cost))
    figures, later_rates = [], []
    for name in crawls:
        sent, cost = max(runs[name, pages], key=lambda run: run[0] / run[1].cpu_seconds)
        first, start = min(runs[name, 1], key=lambda run: run[1].cpu_seconds)
        figures.append(Figure(name, sent / cost.cpu_seconds, cost.peak_bytes))
        later_rates.append((sent - first) / (cost.cpu_seconds - start.cpu_seconds))
    outcome = "no peer was given"
    if len(figures) > 1:
        whole, later = figures[0].value / figures[1].value, later_rates[0] / later_rates[1]
        outcome = f"{whole:.2f} ×; {later:.2f} × without start-up"
    return Comparison(work, "pages/CPU-s", figures, outcome)


def logged_requests(log: Path) -> Sequence[list[str]]:
    """The time, host, path and status of each page that the wiki's server sent."""
    lines = log.read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line.endswith("\t200")]
