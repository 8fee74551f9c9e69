"""The share of requests that bring a wanted page, counted in the server's log."""

import argparse
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from urllib.request import ProxyHandler, build_opener

from benchmarks.corpora import read_rows
from benchmarks.harvest.curves import draw
from benchmarks.harvest.tasks import Task, page_key, reported_tasks, tuning_tasks
from benchmarks.wiki_site import serve_wiki
from classifier.html.parsing import parse_html

Crawler = Callable[[str, Task], float | None]
"""Crawls a task at an origin. Gives the F1 of its on-topic judgements, if it makes any."""


def skimhound(origin: str, task: Task, about: bool = False) -> float:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "harvest.db")
        command = [
            sys.executable,
            "-m",
            "skimhound",
            "crawl",
            *(origin + seed for seed in task.seeds),
            "--db",
            db,
        ]
        command += ["--delay", "0", "--max-pages", str(task.budget + len(task.seeds))]
        subprocess.run(command + ["--about", task.keywords] * about, check=True, capture_output=True)
        with closing(sqlite3.connect(db)) as store:
            rows = store.execute("SELECT url, on_topic FROM results WHERE depth > 0").fetchall()
    judged = {page_key(url) for url, on_topic in rows if on_topic}
    relevant = {page_key(url) for url, _ in rows} & task.relevant
    return 2 * len(judged & relevant) / max(len(judged) + len(relevant), 1)


def breadth_first(origin: str, task: Task) -> None:
    opener, queue = build_opener(ProxyHandler({})), [origin + seed for seed in task.seeds]
    seen = set(map(page_key, queue))
    for url in (queue[index] for index in range(task.budget + len(task.seeds)) if index < len(queue)):
        with opener.open(url) as reply:
            links = parse_html(reply.read().decode(), url).links
        queue += [link.url for link in links if page_key(link.url) not in seen]
        seen.update(page_key(link.url) for link in links)


def crawl4ai(python: str, origin: str, task: Task) -> None:
    script = Path(__file__).with_name("crawl4ai_peer.py")
    subprocess.run(
        [python, script, origin, str(task.budget), task.keywords, *task.seeds],
        check=True,
        capture_output=True,
    )


def own_spider(origin: str, task: Task, is_focused: bool) -> None:
    arguments = [str(task.budget), task.keywords * is_focused, *(origin + seed for seed in task.seeds)]
    subprocess.run([sys.executable, "-m", "benchmarks.harvest.own_spider", *arguments], check=True)


def found_so_far(log_lines: Sequence[str], task: Task) -> list[int]:
    seeds = set(map(page_key, task.seeds))
    keys = [page_key(line.split("\t")[2]) for line in log_lines]
    requests = [key for key in keys if key not in seeds and key != "/robots.txt"][: task.budget]
    return list(
        accumulate(int(key in task.relevant and key not in requests[:at]) for at, key in enumerate(requests))
    ) or [0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tuning", action="store_true", help="run the tasks to tune on, not the reported ones"
    )
    parser.add_argument("--about", action="store_true", help="also crawl with the task's keywords as --about")
    parser.add_argument(
        "--middleware", action="store_true", help="run only a CrawlSpider, without and with TopicMiddleware"
    )
    parser.add_argument("--crawl4ai", metavar="PYTHON", help="a Python that has Crawl4AI installed")
    parser.add_argument(
        "--curves", type=Path, metavar="FILE", help="draw the harvest curves into this SVG file"
    )
    arguments = parser.parse_args()
    crawlers: dict[str, Crawler] = {"Skimhound": skimhound, "Breadth-first": breadth_first}
    if arguments.middleware:
        crawlers = {
            "CrawlSpider": partial(own_spider, is_focused=False),
            "With TopicMiddleware": partial(own_spider, is_focused=True),
        }
    if arguments.crawl4ai:
        crawlers["Crawl4AI"] = partial(crawl4ai, arguments.crawl4ai)
    if arguments.about:
        crawlers["Skimhound --about"] = partial(skimhound, about=True)
    tasks = (tuning_tasks if arguments.tuning else reported_tasks)(read_rows("wiki"))
    curves, budgets, table = {}, {}, []
    with tempfile.TemporaryDirectory() as folder, serve_wiki(log := Path(folder, "log")) as origin:
        for task in tasks:
            title, figures = task.subject.rpartition(".")[2].replace("_", " "), {}
            curves[title], budgets[title] = {}, task.budget
            for name, crawler in crawlers.items():
                start = len(log.read_text("utf-8").splitlines())
                f1 = crawler(origin, task)
                curves[title][name] = found_so_far(log.read_text("utf-8").splitlines()[start:], task)
                figures[name] = curves[title][name][-1] / task.budget
                if f1 is not None:
                    figures[f"F1 of {name}"] = f1
            if not table:
                print(f"| Task | {' | '.join(figures)} |")
            table.append(list(figures.values()))
            _print_row(title, table[-1])
    _print_row("Mean", list(map(fmean, zip(*table, strict=True))))
    if arguments.curves:
        arguments.curves.write_text(draw(curves, budgets), encoding="utf-8")


def _print_row(title: str, figures: Sequence[float]) -> None:
    print(f"| {title} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()
