"""A focused crawl of the wiki, beside Crawl4AI's best-first crawl."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks import harvest
from benchmarks.speed.crawling import logged_requests, race, skimhound_crawl
from benchmarks.speed.measure import Comparison, run_measured
from benchmarks.wiki_site import serve_wiki

# A subject so broad that neither crawler runs out of links, and start-up is a small part.
_SEEDS = ("/wiki/Zebra", "/wiki/Lion", "/wiki/Eagle", "/wiki/Shark", "/wiki/Oak")
_KEYWORDS = "animal plant species"
_PAGES = 1000
_PEER = Path(harvest.__file__).with_name("crawl4ai_peer.py")


def compare(options: Namespace) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder, serve_wiki(log := Path(folder, "log")) as origin:
        seeds = [origin + path for path in _SEEDS]
        crawls = {"Skimhound": lambda pages: skimhound_crawl(*seeds, "--delay=0", f"--max-pages={pages}")}
        if options.crawl4ai:
            peer = [options.crawl4ai, _PEER, origin]
            crawls["Crawl4AI"] = lambda pages: run_measured([*peer, str(pages), _KEYWORDS, *_SEEDS])
        yield race("A focused crawl of the wiki", crawls, _PAGES, lambda: len(logged_requests(log)))
