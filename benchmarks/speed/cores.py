"""`classify` on a large file of the modern pages, with two workers against one process."""

import argparse
import gzip
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.corpora import read_rows
from benchmarks.speed.measure import Comparison, Figure, run_measured

_COPIES = 15
_RUNS = 2


def compare(_options: argparse.Namespace) -> list[Comparison]:
    rows = read_rows("modern")
    lines = "".join(json.dumps({"url": row["url"], "html": row["html"]}) + "\n" for row in rows).encode()
    comparisons = []
    for name, content in (("pages.jsonl", lines), ("pages.jsonl.gz", gzip.compress(lines, 6))):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            with path.open("wb") as file:
                file.writelines([content] * _COPIES)
            comparisons.append(_compare_on(path, len(rows) * _COPIES))
    return comparisons


def _compare_on(path: Path, pages: int) -> Comparison:
    command = [sys.executable, "-m", "skimhound", "classify", path, "--json", "--workers"]
    runs = [[run_measured([*command, workers]) for workers in ("2", "1")] for _ in range(_RUNS)]
    two, one = (min(costs, key=lambda cost: cost.seconds) for costs in zip(*runs, strict=True))
    if two.output != one.output:
        sys.exit("Two workers and one gave different output.")
    figures = [
        Figure("Two cores", pages / two.seconds, two.peak_bytes),
        Figure("One core", pages / one.seconds, one.peak_bytes),
    ]
    outcome = f"{one.seconds / two.seconds:.2f} ×, for {two.cpu_seconds / one.cpu_seconds:.2f} × the CPU time"
    return Comparison(f"`classify {path.name}`, {pages:,} pages", "pages/s", figures, outcome)
