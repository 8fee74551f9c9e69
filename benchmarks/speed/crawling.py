"""Times whole crawls, start-up included, by the pages that the server sent."""

import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from benchmarks.speed.measure import Comparison, Cost, Figure, run_measured

ROUNDS = 3


def skimhound_crawl(*arguments: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return run_measured(
            [sys.executable, "-m", "skimhound", "crawl", *arguments, f"--db={folder}/speed.db"]
        )


def race(work: str, crawls: Mapping[str, Callable[[], Cost]], count_pages: Callable[[], int]) -> Comparison:
    """The crawlers take turns, and each one's best round counts. `count_pages` gives the total so far."""
    rounds: dict[str, list[Figure]] = {name: [] for name in crawls}
    for _ in range(ROUNDS):
        for name, crawl in crawls.items():
            before, cost = count_pages(), crawl()
            rounds[name].append(Figure(name, (count_pages() - before) / cost.cpu_seconds, cost.peak_bytes))
    ours, *peers = figures = [max(found, key=lambda figure: figure.value) for found in rounds.values()]
    outcome = f"{ours.value / max(peer.value for peer in peers):.2f} ×" if peers else "no peer was given"
    return Comparison(work, "pages/CPU-s", figures, outcome)


def logged_requests(log: Path) -> Sequence[list[str]]:
    """The time, host, path and status of each page that the wiki's server sent."""
    lines = log.read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line.endswith("\t200")]
