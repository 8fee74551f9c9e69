"""Crawl, classify and store Debian's PostgreSQL manual, beside the first release."""

from argparse import Namespace
from collections.abc import Iterator

from benchmarks.first_release import first_release
from benchmarks.speed.crawling import race, skimhound_crawl
from benchmarks.speed.manuals import manual_folder, serve_folder
from benchmarks.speed.measure import Comparison


def compare(_: Namespace) -> Iterator[Comparison]:
    sent: list[str] = []
    with serve_folder(manual_folder("PostgreSQL"), sent) as seed, first_release() as first:
        options = seed, "--follow=all", "--delay=0"
        crawls = {
            "Skimhound": lambda pages: skimhound_crawl(*options, f"--max-pages={pages}"),
            "The first release": lambda pages: skimhound_crawl(
                *options, f"--max-pages={pages}", program=first
            ),
        }
        yield race("Crawl the PostgreSQL manual", crawls, 9999, sent.__len__)
