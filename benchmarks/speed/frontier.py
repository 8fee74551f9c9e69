"""The cost of a page as the frontier grows. The replies are made up in memory, so nothing is requested."""

import json
import random
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator

from benchmarks.scaling import demo_words
from benchmarks.speed.measure import Comparison, Figure, run_measured
from crawler.options import CrawlOptions
from crawler.run import Run
from crawler.steps.messages import Arrival, Pace, Reply, Task

_HOSTS = 10_000
_NEW_LINKS = 50
_PAGES = 21_000
_WINDOW = 2000
_WARM_UP = 200


def made_up_reply(task: Task, words: list[str]) -> Reply:
    """A page of 700 words. One in five of its links leads to another host."""
    if task.robots_of:
        return Reply(200, body=b"User-agent: *\nDisallow: /private/\n")
    chance = random.Random(task.url)

    def some(count: int, joint: str = " ") -> str:
        return joint.join(chance.choices(words, k=count))

    origins = ["" if n % 5 else f"http://site{chance.randrange(_HOSTS)}.test" for n in range(_NEW_LINKS)]
    text = "".join(f'{some(12)} <a href="{origin}/{some(4, "-")}">{some(2)}</a>. ' for origin in origins)
    page = f"<title>{some(6)}</title><main><h1>{some(4)}</h1><p>{text}</p></main>"
    return Reply(200, {"content-type": "text/html; charset=utf-8"}, page.encode())


def page_costs(db: str, pages: int, warm_up: int = _WARM_UP) -> Iterator[float]:
    """The CPU-seconds of a page in each window of a crawl, without those spent on making up replies."""
    words = [word for word in demo_words() if word.isascii()]
    options = CrawlOptions(
        seeds=("http://site0.test/",),
        about="bread",
        scope="web",
        follow="all",
        max_pages=pages,
        delay=0,
        db=db,
    )
    run = Run(options, Pace(concurrency=16))
    crawl, seconds, counted = run.crawl, 0.0, 0
    crawl.tally.keeps_results = False
    while not crawl.is_over:
        start = time.process_time()
        tasks = crawl.next_tasks()
        seconds += time.process_time() - start
        arrivals = [Arrival(task, made_up_reply(task, words), time.time()) for task in tasks]
        start = time.process_time()
        crawl.receive(arrivals)
        seconds += time.process_time() - start
        if (new := crawl.progress.pages - counted) >= (_WINDOW if counted else warm_up):
            if counted:
                yield seconds / new
            seconds, counted = 0.0, crawl.progress.pages
    run.finish()


def compare(_: Namespace) -> Iterator[Comparison]:
    cost = run_measured([sys.executable, "-m", __name__])
    first, *_, last = json.loads(cost.output)
    figures = [
        Figure("A million URLs", 1000 * last, cost.peak_bytes),
        Figure(f"Up to {_WINDOW * _NEW_LINKS:,} URLs", 1000 * first),
    ]
    yield Comparison(f"A page, on {_HOSTS:,} hosts", "CPU-ms", figures, f"{last / first:.2f} ×")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(list(page_costs(f"{folder}/frontier.db", _PAGES))))
