"""The cost of a page as the store grows, with the revisions of its topic. The replies are made up."""

import json
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from statistics import fmean

from benchmarks.speed.frontier import WINDOW, page_costs
from benchmarks.speed.measure import Comparison, Figure, run_measured

_SMALL, _TIMES_LARGER = 10_000, 10
_NEW_LINKS = 3


def compare(_: Namespace) -> Iterator[Comparison]:
    cost = run_measured([sys.executable, "-m", __name__])
    large, small = json.loads(cost.output)
    figures = [
        Figure(f"{_SMALL * _TIMES_LARGER:,} pages", 1000 * large, cost.peak_bytes),
        Figure(f"{_SMALL:,} pages", 1000 * small),
    ]
    yield Comparison("A page, by the size of the store", "CPU-ms", figures, f"{large / small:.2f} ×")


def main() -> None:
    """The last third of each crawl counts, as that holds one revision. The two take turns there."""
    windows = _SMALL // WINDOW // 3
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(page_costs(f"{folder}/large.db", _NEW_LINKS)) as large,
        closing(page_costs(f"{folder}/small.db", _NEW_LINKS)) as small,
    ):
        late, early = islice(large, 2 * windows * _TIMES_LARGER, None), islice(small, 2 * windows, None)
        turns = [(fmean(islice(late, _TIMES_LARGER)), next(early)) for _ in range(windows)]
        print(json.dumps([fmean(costs) for costs in zip(*turns, strict=True)]))


if __name__ == "__main__":
    main()
