"""Run Skimhound beside each peer, and print ratios and peak memory. Use an idle machine."""

import argparse
import compileall
from importlib import import_module
from pathlib import Path

from benchmarks.speed.measure import Comparison

PARTS = (
    "verdicts",
    "start",
    "manuals",
    "release",
    "wiki",
    "lookup",
    "cores",
    "frontier",
    "stored",
    "politeness",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--crawl4ai", metavar="PYTHON", help="a Python that has Crawl4AI installed")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {min(unknown)}")
    # As an install would. The peers have their bytecode, and a checkout may have none.
    for package in ("classifier", "storage", "crawler", "extension", "skimhound"):
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    print("| Work | Contender | Figure | Peak memory | Outcome |\n|---|---|---|---|---|")
    for part in options.parts or PARTS:
        for comparison in import_module(f"benchmarks.speed.{part}").compare(options):
            _print(comparison)


def _print(comparison: Comparison) -> None:
    work, outcome = comparison.work, comparison.outcome
    for contender, value, peak in comparison.figures:
        memory = f"{peak / 1e6:,.0f} MB" if peak else ""
        print(f"| {work} | {contender} | {value:,.1f} {comparison.unit} | {memory} | {outcome} |", flush=True)
        work = outcome = ""


if __name__ == "__main__":
    main()
