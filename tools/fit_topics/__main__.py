"""Fit the numbers of relevance and ranking, and write them to `classifier/topic/weights.json`.

It needs the manuals and the wiki under SKIMHOUND_DATA, and takes about 20 minutes on two cores.
"""

import argparse
import json
import pickle
import tempfile
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

import classifier.topic
from benchmarks.finds.tasks import Task, fitting_tasks
from classifier.topic.weights import WEIGHTS_FILE, load_weights
from tools.fit_topics import crawls, networks, stated

_FILE = Path(classifier.topic.__file__).with_name(WEIGHTS_FILE)
_ROUNDS = 2
_PARTS_OF_THE_WIKI = 3


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.fit_topics", description=__doc__)
    parser.add_argument("--jobs", type=int, default=2, help="processes to use (default: 2)")
    parser.add_argument(
        "--work", type=Path, help="keep each step's rows here, and reuse those that are there"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        _fit(partial(_collect, arguments.work or Path(folder), arguments.jobs))


def _fit(collect: Callable[..., list[Any]]) -> None:
    """What a crawl sees depends on its weights, so the second round crawls with those of the first."""
    linear = stated.fit(collect("stated", stated.rows_of))
    _write({"linear": linear | {"marks": {}}, "pages": [], "queue": None})
    records: list[crawls.Record] = []
    for number in range(_ROUNDS):
        # What a link promised under earlier weights is of no more use.
        records = [record._replace(queues=[]) for record in records]
        records += collect(f"crawls-{number}", partial(crawls.crawl_site, number=number))
        _write(networks.fit(records, linear, with_marks=number == _ROUNDS - 1))


def _collect(work: Path, jobs: int, name: str, of_site: Callable[[list[Task]], list[Any]]) -> list[Any]:
    file = work / f"{name}.pickle"
    if not file.exists():
        work.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(jobs) as pool:
            file.write_bytes(pickle.dumps(list(chain.from_iterable(pool.map(of_site, _by_site())))))
    rows: list[Any] = pickle.loads(file.read_bytes())
    print(f"{name}: {len(rows):,} rows", flush=True)
    return rows


def _by_site() -> list[list[Task]]:
    groups = defaultdict(list)
    for place, task in enumerate(fitting_tasks()):
        groups[task.site.name, 0 if task.site.package else place % _PARTS_OF_THE_WIKI].append(task)
    return sorted(groups.values(), key=len, reverse=True)


def _write(weights: dict[str, Any]) -> None:
    _FILE.write_text(json.dumps(weights, separators=(",", ":")) + "\n", encoding="utf-8")
    load_weights.cache_clear()


if __name__ == "__main__":
    main()
