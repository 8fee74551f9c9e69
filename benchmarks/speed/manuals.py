"""Crawl, classify and store Debian's PostgreSQL and Python manuals, beside a spider that only crawls."""

import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.speed.crawling import race, skimhound_crawl
from benchmarks.speed.measure import Comparison, run_measured

_MANUALS = {"PostgreSQL": "postgresql-doc-*/html", "Python": "python3.*/html"}
_PEER = Path(__file__).with_name("crawlspider_peer.py")


@contextmanager
def serve_folder(folder: Path, sent: list[str]) -> Iterator[str]:
    """Gives the URL of the folder's index, and adds each page that it sends to `sent`."""

    class Handler(SimpleHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            if code == 200 and self.path.endswith(".html"):
                sent.append(self.path)

        def log_error(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        server.handle_error = lambda *_: None  # A crawler hangs up on what is not a page.
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/index.html"
        finally:
            server.shutdown()


def compare(_: Namespace) -> Iterator[Comparison]:
    for name in _MANUALS:
        yield _compare_on(manual_folder(name), f"Crawl the {name} manual")


def manual_folder(name: str) -> Path:
    folder = max(Path("/usr/share/doc").glob(_MANUALS[name]), default=None)
    if folder is None:
        sys.exit(f"Install Debian's {name} manual to run this part.")
    return folder


def _compare_on(folder: Path, work: str) -> Comparison:
    sent: list[str] = []
    with serve_folder(folder, sent) as seed:
        crawls = {
            "Skimhound": lambda pages: skimhound_crawl(
                seed, "--follow=all", "--delay=0", f"--max-pages={pages}"
            ),
            "CrawlSpider": lambda pages: run_measured(
                [sys.executable, _PEER, seed, *["--seed-only"] * (pages == 1)]
            ),
        }
        return race(work, crawls, 9999, sent.__len__)
