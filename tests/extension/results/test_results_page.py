"""The page in real Chromium."""

import json
from urllib.parse import urlencode

import pytest

from tests.support.bilingual_site import ABOUT, english, german
from tests.support.browser import crawl_aside
from tests.support.crawling import health, query
from tests.support.server import running_server
from tests.support.site import Site

expect = pytest.importorskip("playwright.sync_api").expect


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
    tab.get_by_role("link", name="Health").click()
    expect(tab.locator("#crawl-name")).to_have_text(crawled.name)
    tab.reload()
    expect(tab.locator("#crawl-name")).to_have_text(crawled.name)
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
    why = rows.get_by_role("button", name="Why")
    why.press("Enter")
    expect(tab.locator(".trail strong")).to_have_text(["Seed", "“<i>vaccine</i> news”"])
    expect(tab.locator("#drawer .byline")).to_have_text("2024-03-01 · Ann & Bo")
    assert tab.locator("#pages img, #drawer img, i").count() == 0
    tab.keyboard.press("Escape")
    expect(why).to_be_focused()

    with tab.expect_download() as download:
        tab.get_by_role("button", name="Export JSON Lines").click()
    assert json.loads(download.value.path().read_bytes())["url"] == crawled.url("/markup")


def test_pages_show_their_kind_and_are_filtered_by_it(tab, crawled):
    articles = query(crawled.db, "SELECT url FROM results WHERE kind = 'article'")
    assert 0 < len(articles) < 34
    visit(tab, crawled.server, "crawl", token=crawled.server.token, crawl=crawled.name)
    tab.get_by_label("Kind", exact=True).select_option("Article")
    expect(tab.locator("#total")).to_have_text(f"{len(articles)} matching")
    assert set(tab.locator("#pages .kind").all_inner_texts()) == {"Article"}
    tab.get_by_label("Kind", exact=True).select_option("Product")
    expect(tab.locator("#no-pages")).to_have_text("No page matches.")


def test_pages_show_their_language_and_are_filtered_by_it(tab, tmp_path):
    db, pages = tmp_path / "store.db", {"/": english(("/de/", "Deutsch")), "/de/": german()}
    with Site(pages) as site:
        crawl_aside(db, site.url(), topic=(), about=ABOUT, language=("de",))
    with running_server(tmp_path, "--db", db) as server:
        visit(tab, server, "crawl", token=server.token)
        expect(tab.locator("#pages .language")).to_have_text(["German", "English"])
        expect(tab.locator("#pages .standing")).to_have_text(["Find", "Other language"])
        tab.get_by_role("combobox", name="Language").select_option("English")
        expect(tab.locator("#pages .language")).to_have_text(["English"])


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
        tab.get_by_role("button", name="Wanted: ").first.click()
        expect(tab.locator("#pages [aria-pressed=true]")).to_have_count(1)

        tab.get_by_role("button", name="Stop the crawl").click()
        expect(tab.locator("#state")).to_have_text("Stopped")
        tab.get_by_role("button", name="Delete…").click()
        tab.keyboard.press("Enter")
        assert len(server.request("GET", "/v1/crawls").body["crawls"]) == 1
        tab.get_by_role("button", name="Delete…").click()
        tab.get_by_role("button", name="Delete it").click()
        expect(tab.locator("#plain-title")).to_have_text("No crawls yet")
    expect(tab.locator("#plain-title")).to_have_text("Skimhound is not running")


def marks(marked):
    rows = query(marked.db, "SELECT mark FROM results WHERE crawl = ? AND mark NOTNULL", marked.name)
    return [row["mark"] for row in rows]


def hold(tab, key, until):
    """The key repeats after the page has done what the first press asked for."""
    tab.keyboard.down(key)
    until()
    tab.keyboard.down(key)
    tab.keyboard.up(key)


def test_a_row_is_marked_once_and_cleared_where_it_stands(tab, marked):
    visit(tab, marked.server, "crawl", token=marked.server.token, crawl=marked.name)
    tab.get_by_label("Finds only").check()
    expect(tab.locator("#total")).to_contain_text("matching")
    finds, row = tab.inner_text("#finds"), tab.locator("#pages li").first
    unwanted = row.get_by_role("button", name="Unwanted")
    unwanted.dblclick()
    expect(tab.locator("#effect")).to_contain_text("Marked as unwanted. 0 finds gained and")
    expect(unwanted).to_have_attribute("aria-pressed", "true")
    expect(tab.locator("#finds")).not_to_have_text(finds)
    expect(unwanted).to_be_focused()
    assert marks(marked) == ["unwanted"]

    hold(tab, "Enter", until=lambda: expect(unwanted).to_have_attribute("aria-pressed", "false"))
    expect(tab.locator("#finds")).to_have_text(finds)
    assert marks(marked) == []


def test_a_review_and_an_audit_by_keyboard(tab, marked):
    def ready(effect):
        expect(tab.locator("#review-effect")).to_contain_text(effect)
        expect(tab.locator("#review")).to_have_attribute("data-busy", "false")
        return tab.inner_text("#question .url")

    def press(key, effect):
        tab.keyboard.press(key)
        return ready(effect)

    visit(tab, marked.server, "crawl", token=marked.server.token, crawl=marked.name)
    review = tab.get_by_role("button", name="Review", exact=True)
    review.press("Enter")
    first = ready("")
    second = press("s", "Skipped")
    hold(tab, "y", until=lambda: ready("Marked as wanted"))
    assert len({first, second, ready("Marked as wanted")}) == 3
    assert marks(marked) == ["wanted"]
    assert (press("u", "Undone"), marks(marked), press("u", "Undone")) == (second, [], first)
    tab.keyboard.press("Escape")
    expect(review).to_be_focused()

    tab.get_by_role("button", name="Start an audit").press("Enter")
    ready("")
    assert tab.locator("#question .so-far, #question .words").count() == 0
    for count in range(1, 5):
        press("y", "Marked as wanted")
        expect(tab.locator("#review-count")).to_contain_text(f"{count} answer")
    assert "gained" not in tab.inner_text("#review-effect")
    tab.keyboard.press("q")
    expect(tab.locator("#precision")).to_have_text("100%")
    expect(tab.locator("#audit-text")).to_contain_text("% to 100%, from 4 answers, 2 of them on finds")
    expect(tab.get_by_role("button", name="Go on with the audit")).to_be_focused()
