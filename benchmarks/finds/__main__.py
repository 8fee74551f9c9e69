"""Precision, recall and F1 of the finds on real manuals, and the requests that they cost."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from benchmarks.finds.crawlers import CommandFailed, crawl4ai, skimhound
from benchmarks.finds.scoring import Figures, Way, mean, ways
from benchmarks.finds.tasks import Task, fitting_tasks, reported_tasks
from benchmarks.first_release import first_release

Crawler = Callable[[Task, Way], dict[str, Figures]]


class Trial(NamedTuple):
    task: Task
    way: Way
    crawler_name: str
    crawler: Crawler

    def run(self) -> dict[str, Figures]:
        try:
            return self.crawler(self.task, self.way)
        except CommandFailed as error:
            raise CommandFailed(f"{self.crawler_name} failed on {self.task.name}: {error}") from None


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.finds", description=__doc__)
    add = parser.add_argument
    add("--fitting", action="store_true", help="run the tasks to fit on, not the reported ones")
    add(
        "--only",
        metavar="TEXT",
        action="append",
        default=[],
        help="only the tasks or ways with this in their names; if repeated, all must match",
    )
    add("--marks", action="store_true", help="also measure after 10 and 20 marks by a simulated user")
    add("--tunnel", action="store_true", help="also crawl from the home page with --tunnel 1")
    add("--first-release", action="store_true", help="also crawl with the first release")
    add("--crawl4ai", metavar="PYTHON", help="also crawl from the home page with this Python's Crawl4AI")
    add("--peers-only", action="store_true", help="leave this version out")
    add("--jobs", type=int, default=1, metavar="N", help="run N crawls at once")
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be 1 or more")
    return arguments


def choose_trials(arguments: argparse.Namespace, stack: ExitStack) -> list[Trial]:
    crawlers: dict[str, Crawler] = {}
    if not arguments.peers_only:
        crawlers["Skimhound"] = partial(skimhound, [sys.executable, "-m", "skimhound"], marks=arguments.marks)
    if arguments.first_release:
        crawlers["First release"] = partial(skimhound, stack.enter_context(first_release()))
    trials = []
    for task in fitting_tasks() if arguments.fitting else reported_tasks():
        for way in ways(task, arguments.tunnel):
            if all(text.lower() in f"{task.name} | {way.name}".lower() for text in arguments.only):
                trials += [Trial(task, way, name, crawler) for name, crawler in crawlers.items()]
                if arguments.crawl4ai and way.about and not way.tunnel:
                    trials.append(Trial(task, way, "Crawl4AI", partial(crawl4ai, arguments.crawl4ai)))
    return trials


def report(trials: list[Trial], jobs: int) -> None:
    print(
        "| Task | Way | Crawler | Precision | Recall | F1 | Fetched | Requests |", "|---" * 8 + "|", sep="\n"
    )
    groups = defaultdict(list)
    with ThreadPoolExecutor(jobs) as pool:
        for trial, stages in zip(trials, pool.map(Trial.run, trials), strict=True):
            for stage, figures in stages.items():
                crawler = ", ".join(filter(None, [trial.crawler_name, stage]))
                groups[trial.way.name, crawler].append(figures)
                print_row(trial.task.name, trial.way.name, crawler, figures)
    for (way, crawler), group in groups.items():
        print_row(f"Mean of {len(group)}", way, crawler, mean(group))


def print_row(task: str, way: str, crawler: str, figures: Figures) -> None:
    shares = " | ".join(f"{share:.3f}" for share in figures[:-1])
    print(f"| {task} | {way} | {crawler} | {shares} | {figures.requests:.2f} |", flush=True)


def main() -> None:
    arguments = parse_arguments()
    with ExitStack() as stack:
        if not (trials := choose_trials(arguments, stack)):
            sys.exit("These options leave no crawl to run.")
        try:
            report(trials, arguments.jobs)
        except CommandFailed as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
