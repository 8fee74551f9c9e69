"""What `skimhound crawl` tells the user, while it runs and at the end."""

import os
import shlex
import subprocess
import time
from collections.abc import Mapping

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from classifier.urls import host_of
from crawler.options import CrawlOptions
from crawler.spiders.launch import run_crawl
from crawler.summary import CrawlSummary, Progress, seed_problem
from skimhound.terminal import say

_SECONDS_BETWEEN_LOG_LINES = 10
_MAX_SEED_NOTES = 5
_HELD = {
    "topic": "only on off-topic pages",
    "scope": "out of scope",
    "depth": "too deep",
    "robots": "forbidden by robots.txt",
    "unreachable": "on sites that did not answer",
    "nofollow": "marked nofollow",
    "document": "to documents or media",
    "address": "to private addresses",
}
_WIDER = {"topic": ("--follow", "all"), "scope": ("--scope", "web")}


def crawl_with_progress(
    options: CrawlOptions, scrapy_settings: Mapping[str, str] | None = None
) -> CrawlSummary:
    display = _Display()
    try:
        return run_crawl(options, scrapy_settings, display.update)
    finally:
        display.stop()


class _Display:
    """A live line on a terminal; elsewhere, a plain line now and then."""

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._spinner = Spinner("dots")
        self._live = Live(self._spinner, console=self._console, transient=True, redirect_stdout=False)
        self._first_pages: int | None = None
        self._is_announced = False
        self._started_at = self._logged_at = 0.0

    def update(self, progress: Progress) -> None:
        now = time.monotonic()
        if self._first_pages is None:
            self._first_pages, self._started_at, self._logged_at = progress.pages, now, now
            if self._console.is_terminal:
                self._live.start()
        # Not before a page is in, so that a crawl that cannot start says only why.
        if progress.pages > 1 and not self._is_announced:
            self._is_announced = True
            self._console.print(Text(f"{'Resuming' if self._first_pages else 'Crawl'} {progress.name}"))
        rate = (progress.pages - self._first_pages) / max(now - self._started_at, 0.001)
        done = f"{progress.pages:,} of {progress.max_pages:,} pages"
        line = f"{done}, {progress.on_topic:,} on topic, {rate:.1f} a second"
        if self._console.is_terminal:
            self._spinner.update(text=Text(line))
        elif now - self._logged_at >= _SECONDS_BETWEEN_LOG_LINES:
            self._logged_at = now
            say(line)

    def stop(self) -> None:
        if self._live.is_started:
            self._live.stop()


def print_summary(summary: CrawlSummary) -> None:
    _print_seed_notes(summary)
    left = _count(summary.queued, "link")
    say(
        {
            "finished": "Finished: no links are left to follow.",
            "budget": f"Stopped: the budget of {_count(summary.max_pages, 'page')} is spent; {left} left.",
        }.get(summary.stop_reason, f"Interrupted, with {left} left.")
    )
    errors = f", {_count(summary.errors, 'error')}" if summary.errors else ""
    say(
        f"{_count(summary.pages, 'page')}, {summary.on_topic:,} on topic ({summary.topic}){errors}."
        f" This run: {_count(summary.new_pages, 'page')} in {summary.seconds:.1f} s."
    )
    if summary.categories:
        say(
            "Top categories: "
            + ", ".join(f"{name} {n:,}" for name, n in summary.categories.most_common(5))
            + "."
        )
    if summary.held:
        say(
            "Links not followed: "
            + ", ".join(f"{n:,} {_HELD[why]}" for why, n in summary.held.most_common())
            + "."
        )
    say(f"See the results: {_command('results', summary)}")
    if summary.stop_reason == "budget":
        larger = 2 * max(summary.max_pages, summary.pages)
        say(f"Go on: {_command('crawl', summary, '--max-pages', str(larger))}")
    elif summary.stop_reason == "interrupted":
        say(f"Resume: {_command('crawl', summary)}")
    elif wider := next((flags for why, flags in _WIDER.items() if summary.held[why]), None):
        say(f"Go wider: {_command('crawl', summary, *wider)}")


def _print_seed_notes(summary: CrawlSummary) -> None:
    notes = []
    for seed in summary.seeds:
        if problem := seed_problem(seed):
            notes.append(f"The seed {seed.url} was not fetched: {problem}.")
        elif seed.final_url and _site(seed.final_url) != _site(seed.url):
            notes.append(
                f"The seed {seed.url} redirects to {host_of(seed.final_url)}, which is now in scope."
            )
    for note in notes[:_MAX_SEED_NOTES]:
        say(note)
    if len(notes) > _MAX_SEED_NOTES:
        say(f"Likewise for {_count(len(notes) - _MAX_SEED_NOTES, 'more seed')}.")


def _site(url: str) -> str:
    return host_of(url).removeprefix("www.")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _command(name: str, summary: CrawlSummary, *flags: str) -> str:
    store = () if summary.db == CrawlOptions().db else ("--db", summary.db)
    words = ["skimhound", name, "--name", summary.name, *store, *flags]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
