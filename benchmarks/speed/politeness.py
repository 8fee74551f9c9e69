"""How near a crawl of many slow hosts comes to the rate that its delay allows."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.crawling import logged_requests, skimhound_crawl
from benchmarks.speed.measure import Comparison, Figure
from benchmarks.wiki_site import serve_wiki
from crawler.web.limits import DEFAULT_DELAY_SECONDS

_HOSTS = 100
_LATENCIES = (0.05, 0.5)
_PAGES = 2500
# By then every host is known, and none has run out of pages.
_WARM_UP_PAGES = 300


def compare(_: Namespace) -> Iterator[Comparison]:
    for latency in _LATENCIES:
        with tempfile.TemporaryDirectory() as folder:
            with serve_wiki(log := Path(folder, "log"), hosts=_HOSTS, latency=latency) as origin:
                cost = skimhound_crawl(
                    f"{origin}/wiki/Zebra", "--scope=web", "--follow=all", f"--max-pages={_PAGES}"
                )
            times = [float(request[0]) for request in logged_requests(log)][_WARM_UP_PAGES:]
        rate = (len(times) - 1) / (times[-1] - times[0])
        # The delay counts from the end of a reply.
        allowed = _HOSTS / (DEFAULT_DELAY_SECONDS + latency)
        figures = [Figure("Skimhound", rate, cost.peak_bytes), Figure("What the delay allows", allowed)]
        work = f"{_HOSTS} hosts that answer in {latency} s"
        yield Comparison(work, "pages/s", figures, f"{rate / allowed:.0%}")
