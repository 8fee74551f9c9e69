from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.support.crawling import HEALTH, crawl, distinct, health, sport
from tests.support.server import running_server
from tests.support.site import Reply, Site, html

MARKUP = '<img src=x onerror="document.title=1"> & <b>doctors</b>'
FORMULA = "=1+1 doctors"
BYLINE = (
    '<meta property="article:published_time" content="2024-03-01"><meta name="author" content="Ann &amp; Bo">'
)


@pytest.fixture(scope="package")
def crawled(tmp_path_factory):
    """A server whose store has a real crawl of 34 pages on two hosts."""
    home = tmp_path_factory.mktemp("results")
    articles = {f"/article/{letter}{other}": health() for letter in "abcd" for other in "stuvwxy"}
    pages = articles | {
        "/markup": html(MARKUP, distinct(HEALTH) + " The zebrafish heals.") + BYLINE,
        "/formula": html(FORMULA, distinct(HEALTH)),
        "/sport": sport(),
        "/": health(*articles, ("/markup", "<i>vaccine</i> news"), "/formula", "/sport", "/gone"),
    }
    name = "a/b {é} <i>"
    with Site(pages) as site, Site({"/": health()}) as other:
        crawl(home / "store.db", site.url(), f"http://localhost:{other.port}/", name=name)
    with running_server(home, "--db", home / "store.db") as server:
        yield SimpleNamespace(
            server=server, db=home / "store.db", name=name, url=site.url, markup=MARKUP, formula=FORMULA
        )


@pytest.fixture(scope="package")
def marking_server(tmp_path_factory):
    home = tmp_path_factory.mktemp("marks")
    pages = {f"/{number}": health() for number in range(6)} | {
        "/markup": html(MARKUP, distinct(HEALTH)),
        "/sport": sport(),
        "/match": sport(),
        "/old": Reply("", status=301, headers={"Location": "/new"}),
    }
    pages |= {"/": health(*pages, "/gone"), "/new": health()}
    with Site(pages) as site, running_server(home, "--db", home / "store.db") as server:
        yield SimpleNamespace(server=server, db=home / "store.db", url=site.url, markup=MARKUP)


@pytest.fixture
def marked(marking_server, request):
    """A small crawl for one test to mark."""
    name = f"a/b {{é}} {request.node.name}"
    with ThreadPoolExecutor(1) as thread:  # Playwright may have an event loop in this one.
        thread.submit(crawl, marking_server.db, marking_server.url(), name=name).result()
    return SimpleNamespace(**vars(marking_server), name=name)
