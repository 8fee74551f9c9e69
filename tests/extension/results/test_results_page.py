"""The page in real Chromium."""

import json
from urllib.parse import urlencode

import pytest

from tests.support.browser import find_chromium, playwright_session
from tests.support.crawling import health
from tests.support.server import running_server
from tests.support.site import Site

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=45_000)


@pytest.fixture(scope="module")
def chromium():
    arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with playwright_session() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=arguments)
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium):
    tab, faults = chromium.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield tab
    tab.close()
    assert faults == []


def visit(tab, server, state, **fields):
    tab.goto(f"http://127.0.0.1:{server.port}/results/#{urlencode(fields)}")
    expect(tab.locator("body")).to_have_attribute("data-state", state)


def test_the_token_leaves_the_address_and_enters_no_url(tab, crawled):
    server, urls = crawled.server, []
    tab.on("request", lambda request: urls.append(request.url.partition("#")[0]))
    visit(tab, server, "no-token")
    visit(tab, server, "wrong-token", token="wrong")
    visit(tab, server, "missing", token=server.token, crawl="unknown")
    assert server.token not in tab.url
    tab.get_by_role("link", name=crawled.name).click()
    expect(tab.locator("#name")).to_have_text(crawled.name)
    tab.reload()
    expect(tab.locator("#name")).to_have_text(crawled.name)
    assert all(url.startswith(f"http://127.0.0.1:{server.port}/") and server.token not in url for url in urls)


def test_filters_search_why_and_export(tab, crawled):
    visit(tab, crawled.server, "crawl", token=crawled.server.token, crawl=crawled.name)
    rows = tab.locator("#pages li")
    expect(rows).to_have_count(25)
    tab.get_by_role("button", name="Next").click()
    expect(rows).to_have_count(9)
    tab.locator("#sites").get_by_role("button", name="localhost").click()
    expect(rows).to_have_count(1)
    tab.get_by_label("Category", exact=True).select_option("Sports & Fitness")
    expect(tab.locator("#no-pages")).to_have_text("No page matches.")
    tab.get_by_role("button", name="Clear").click()
    tab.get_by_label("New or changed since").select_option("Past hour")
    expect(tab.locator("#total")).to_have_text("34 matching")

    tab.locator("#name").press("/")
    tab.keyboard.type("zebrafish")
    expect(rows.locator("h3")).to_have_text([crawled.markup])
    expect(rows.locator("mark")).to_have_text("zebrafish")
    why = rows.get_by_role("button")
    why.press("Enter")
    expect(tab.locator(".trail strong")).to_have_text(["Seed", "“<i>vaccine</i> news”"])
    assert tab.locator("#pages img, #why img, i").count() == 0
    tab.keyboard.press("Escape")
    expect(why).to_be_focused()

    with tab.expect_download() as download:
        tab.get_by_role("button", name="Export JSON Lines").click()
    assert json.loads(download.value.path().read_bytes())["url"] == crawled.url("/markup")


def test_only_web_urls_become_links(tab, crawled):
    visit(tab, crawled.server, "no-token")
    tags = (
        "async urls => { const { link } = await import('./view.js'); return urls.map(u => link(u).tagName) }"
    )
    urls = ["https://a.test/", "javascript:1//http://", "data:text/html,1", "//a.test"]
    assert tab.evaluate(tags, urls) == ["A", "SPAN", "SPAN", "SPAN"]


def test_a_crawl_is_watched_stopped_and_deleted(tab, tmp_path):
    pages = {f"/{number}": health(f"/{number + 1}") for number in range(500)}
    with Site(pages) as site, running_server(tmp_path) as server:
        visit(tab, server, "empty", token=server.token)
        order = {"pages": [{"url": site.url("/0")}], "max_pages": 500}
        name = server.request("POST", "/v1/crawls", order).body["name"]
        visit(tab, server, "crawl", token=server.token, crawl=name)
        expect(tab.locator("#state")).to_have_text("Running")
        expect(tab.locator("#pages li").nth(tab.locator("#pages li").count())).to_be_visible()
        assert server.request("DELETE", f"/v1/crawls/{name}").status == 409

        tab.get_by_role("button", name="Stop the crawl").click()
        expect(tab.locator("#state")).to_have_text("Stopped")
        tab.get_by_role("button", name="Delete…").click()
        tab.keyboard.press("Enter")
        assert len(server.request("GET", "/v1/crawls").body["crawls"]) == 1
        tab.get_by_role("button", name="Delete…").click()
        tab.get_by_role("button", name="Delete it").click()
        expect(tab.locator("#plain-title")).to_have_text("No crawls yet")
    expect(tab.locator("#plain-title")).to_have_text("Skimhound is not running")
