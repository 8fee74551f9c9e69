"""The cost of a page as the frontier grows. The replies are made up in memory, so nothing is requested."""

import json
import random
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from statistics import fmean

from benchmarks.scaling import demo_words
from benchmarks.speed.measure import Comparison, Figure, run_measured
from crawler.messages import Arrival, Pace, Reply, Task
from crawler.options import CrawlOptions
from crawler.run import Run

_HOSTS = 10_000
_NEW_LINKS = 50
WINDOW = 100
_WINDOWS_TO_GROW, _WINDOWS_COMPARED = 195, 20


def made_up_reply(task: Task, words: list[str], links: int = _NEW_LINKS) -> Reply:
    """A page of 700 words. One in five of its links leads to another host."""
    if task.robots_of:
        return Reply(200, body=b"User-agent: *\nDisallow: /private/\n")
    chance = random.Random(task.url)

    def some(count: int, joint: str = " ") -> str:
        return joint.join(chance.choices(words, k=count))

    origins = ["" if n % 5 else f"http://site{chance.randrange(_HOSTS)}.test" for n in range(links)]
    text = "".join(
        f'{some(700 // links - 2)} <a href="{origin}/{some(4, "-")}">{some(2)}</a>. ' for origin in origins
    )
    page = f"<title>{some(6)}</title><main><h1>{some(4)}</h1><p>{text}</p></main>"
    return Reply(200, {"content-type": "text/html; charset=utf-8"}, page.encode())


def page_costs(db: str, links: int = _NEW_LINKS) -> Generator[float, None, None]:
    """The CPU-seconds of a page in each window of a crawl, without those spent on making up replies."""
    words = [word for word in demo_words() if word.isascii()]
    options = CrawlOptions(
        seeds=("http://site0.test/",),
        about="bread",
        scope="web",
        follow="all",
        max_pages=10**6,
        delay=0,
        db=db,
    )
    run = Run(options, Pace(concurrency=16))
    crawl, seconds, counted = run.engine, 0.0, 0
    crawl.tally.keeps_results = False
    try:
        while not crawl.is_over:
            start = time.process_time()
            tasks = crawl.next_tasks()
            seconds += time.process_time() - start
            arrivals = [Arrival(task, made_up_reply(task, words, links), time.time()) for task in tasks]
            start = time.process_time()
            crawl.receive(arrivals)
            seconds += time.process_time() - start
            if (new := run.progress.pages - counted) >= WINDOW:
                yield seconds / new
                seconds, counted = 0.0, run.progress.pages
    finally:
        run.finish()


def compare(_: Namespace) -> Iterator[Comparison]:
    cost = run_measured([sys.executable, "-m", __name__])
    large, small = json.loads(cost.output)
    figures = [Figure("A million URLs", 1000 * large, cost.peak_bytes), Figure("Under 110,000", 1000 * small)]
    yield Comparison(f"A page, on {_HOSTS:,} hosts", "CPU-ms", figures, f"{large / small:.2f} ×")


def main() -> None:
    """One crawl grows large. Then it takes turns with a new one, so that both meet the same machine."""
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(page_costs(f"{folder}/large.db")) as large,
        closing(page_costs(f"{folder}/small.db")) as small,
    ):
        turns = zip(islice(large, _WINDOWS_TO_GROW, None), islice(small, _WINDOWS_COMPARED), strict=False)
        print(json.dumps([fmean(costs) for costs in zip(*turns, strict=True)]))


if __name__ == "__main__":
    main()
