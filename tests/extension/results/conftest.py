from types import SimpleNamespace

import pytest

from tests.support.browser import crawl_aside, find_chromium, playwright_session
from tests.support.crawling import HEALTH, distinct, health, sport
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
        crawl_aside(home / "store.db", site.url(), f"http://localhost:{other.port}/", name=name)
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
    crawl_aside(marking_server.db, marking_server.url(), name=name)
    return SimpleNamespace(**vars(marking_server), name=name)


@pytest.fixture(scope="module")
def chromium():
    arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with playwright_session() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=arguments)
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium):
    pytest.importorskip("playwright.sync_api").expect.set_options(timeout=45_000)
    context, faults = chromium.new_context(), []
    tab = context.new_page()
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield tab
    context.close()
    assert faults == []
