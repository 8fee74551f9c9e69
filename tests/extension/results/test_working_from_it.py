"""Coming to the results page, and running crawls from it, in real browsers."""

import re
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import ExitStack, closing

import pytest

from tests.support.browser import crawl_aside, shown
from tests.support.commands import run
from tests.support.crawling import health, sport
from tests.support.firefox import firefox_with_extension
from tests.support.gate import Gate
from tests.support.ports import reserved_port
from tests.support.server import running_server
from tests.support.site import Reply, Site, redirect
from tests.support.waiting import eventually

expect = pytest.importorskip("playwright.sync_api").expect


def state(tab, name):
    expect(tab.locator("body")).to_have_attribute("data-state", name)


def tab_to(tab, name):
    """Presses Tab until the control of this name has the focus."""
    read = """() => {
        const focused = document.activeElement;
        if (focused === document.body) return "";
        return focused.ariaLabel ?? (focused.labels?.[0] ?? focused).innerText;
    }"""
    for _ in range(80):
        if tab.evaluate(read).strip().startswith(name):
            return
        tab.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {name!r}")


def press(tab, name):
    tab_to(tab, name)
    tab.keyboard.press("Enter")


def test_the_printed_link_opens_it_and_so_does_a_new_tab(tab, crawled):
    server = crawled.server
    assert server.token not in server.banner
    tab.goto(f"http://127.0.0.1:{server.port}/")
    state(tab, "no-token")
    expect(tab.locator("#plain-command")).to_have_text("skimhound serve --open")
    tab.goto(f"http://127.0.0.1:{server.port}/results/#key=old")
    state(tab, "old-key")
    tab.goto(server.printed("Results"))
    state(tab, "crawl")
    expect(tab.locator("#store")).to_have_text(f"Store: {crawled.db}")
    assert "key=" not in tab.url
    assert server.token not in tab.evaluate("JSON.stringify(localStorage)")
    other = tab.context.new_page()
    other.goto(tab.url)
    expect(other.locator("#crawl-name")).to_have_text(crawled.name)


def test_reload_and_back_keep_the_search_the_filters_and_the_page(tab, crawled):
    tab.goto(crawled.server.printed("Results"))
    rows, search = tab.locator("#pages li"), tab.get_by_label("Search titles and text")
    tab.get_by_role("button", name="Next").click()
    expect(rows).to_have_count(9)
    tab.reload()
    expect(tab.locator("#range")).to_have_text("26–34 of 34")
    tab.get_by_label("Category", exact=True).select_option("Health")
    expect(tab.locator("#total")).to_have_text("32 matching")
    search.press_sequentially("zebrafis")
    expect(tab.locator("#no-pages")).to_have_text("No page matches.")
    search.press_sequentially("*")
    expect(rows).to_have_count(1)
    tab.reload()
    expect(rows).to_have_count(1)
    expect(search).to_have_value("zebrafis*")
    expect(tab.get_by_label("Category", exact=True)).to_have_value("Health")
    tab.go_back()
    expect(tab.locator("#total")).to_have_text("32 matching")
    expect(search).to_have_value("")
    tab.go_back()
    expect(tab.locator("#range")).to_have_text("26–34 of 34")


def test_a_search_does_not_say_no_while_it_indexes(tab, crawled):
    tab.goto(crawled.server.printed("Results"))
    state(tab, "crawl")
    tab.route(
        re.compile("search="), lambda route: route.fulfill(json={"total": 0, "unindexed": 9, "pages": []})
    )
    tab.get_by_label("Search titles and text").fill("zebrafish")
    expect(tab.locator("#no-pages")).to_have_text("Searching…")
    expect(tab.locator("#total")).to_have_text("")
    tab.unroute_all()
    expect(tab.locator("#total")).to_have_text("1 matching")


def test_a_crawl_from_start_to_export_by_keyboard_alone_on_postgresql(tab, tmp_path, postgresql_url):
    def ended(how, pages):
        expect(tab.locator("#page-count")).to_have_text(str(pages))
        expect(tab.locator("#state")).to_have_text(how)

    with (
        Site({"/": health("/a"), "/a": health()}) as site,
        running_server(tmp_path, "--db", postgresql_url) as server,
    ):
        tab.goto(server.printed("Results"))
        state(tab, "empty")
        press(tab, "Start a crawl")
        tab.keyboard.type("ftp://a.test/")
        press(tab, "Start")
        expect(tab.locator("#new-problem")).to_contain_text("not an http")
        for label, text in (("Seeds", site.url()), ("What you are", "treating disease"), ("Most pages", "1")):
            tab_to(tab, label)
            tab.keyboard.press("ControlOrMeta+a")
            tab.keyboard.type(text)
        tab.keyboard.press("Enter")
        ended("Budget spent", 1)
        expect(tab.locator("#name")).to_have_text("Treating disease")
        expect(tab.locator("#crawl-name")).to_have_text(re.compile(r"127\.0\.0\.1-\w{8}"))

        press(tab, "Go on…")
        tab.keyboard.type("5")
        tab_to(tab, "Look on")
        tab.keyboard.press("ArrowDown")
        press(tab, "Go on")
        ended("Finished", 2)
        (crawl,) = server.request("GET", "/v1/crawls").body["crawls"]
        assert (crawl["max_pages"], crawl["scope"]) == (5, "domain")

        site.pages |= {
            "/": health("/a", "/new"),
            "/new": health().replace("Doctors", "Immunity matters. Doctors"),
        }
        press(tab, "Refresh")
        ended("Finished", 3)
        tab.keyboard.type("/immunit*")
        expect(tab.locator("#total")).to_have_text("1 matching")
        press(tab, "Text: ")
        expect(tab.locator("#drawer .stored")).to_contain_text("Immunity matters. Doctors treat")
        tab.keyboard.press("Escape")
        with tab.expect_download() as download:
            press(tab, "Export Markdown")
    with zipfile.ZipFile(download.value.path()) as archive:
        (name,) = archive.namelist()
        assert "\n---\n\n# Treating disease\n\nImmunity matters." in archive.read(name).decode()
    assert name.endswith(".md")


def test_the_folders_first_crawl_shows_up_and_is_not_offered_to_be_stopped(tab, tmp_path):
    (folder := tmp_path / "work").mkdir()
    with (
        Gate() as gate,
        Site({"/": health("/a"), "/a": gate.before(health())}) as site,
        running_server(tmp_path, cwd=folder) as server,
    ):
        tab.goto(server.printed("Results"))
        state(tab, "empty")
        expect(tab.locator("#store")).to_have_text(f"Store: {tmp_path / 'skimhound.db'}")
        command = [sys.executable, "-m", "skimhound", "crawl", site.url(), "--delay", "0"]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, encoding="utf-8") as crawling:
            expect(tab.locator("#elsewhere")).to_be_visible()
            expect(tab.locator("#stop")).to_be_hidden()
            gate.open()
            assert "Or in your browser: skimhound serve --open\n" in crawling.stderr.read()
        expect(tab.locator("#state")).to_have_text("Finished")
        expect(tab.locator("#name")).to_have_text("Like “Treating disease”")
        expect(tab.locator("#store")).to_have_text(f"Store: {folder / 'skimhound.db'}")
        tab.get_by_role("button", name="Unwanted: ").last.click()
        expect(tab.locator("#effect")).to_contain_text("Marked as unwanted")
        assert server.request("GET", f"/v1/lookup?url={site.url('/a')}").body["category"] == "Health"


def test_a_crawl_that_had_a_login_is_not_run_without_it(tab, marking_server):
    server = marking_server.server
    crawl_aside(marking_server.db, marking_server.url("/0"), name="login", header=("X-Key: secret",))
    tab.goto(server.printed("Results") + "&crawl=login")
    expect(tab.locator("#elsewhere")).to_contain_text("It had a login")
    expect(tab.locator("#refresh")).to_be_hidden()
    assert server.request("POST", "/v1/crawls/login/resume", {"refresh": True}).status == 409


def test_why_speaks_of_the_row_itself_in_plain_words(tab, marking_server):
    with Site(
        {"/a": health(), "/old": redirect("/a", 301), "/listed": health(), "/": health("/a", "/old")}
    ) as site:
        urls = f"<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'><url><loc>{site.url('/listed')}</loc></url></urlset>"
        site.pages["/sitemap.xml"] = Reply(urls, content_type="application/xml")
        crawl_aside(marking_server.db, site.url(), site.url("/a"), name="why", sitemaps=True)
    tab.goto(marking_server.server.printed("Results") + "&crawl=why")
    tab.locator("#pages li", has_text="Duplicate").get_by_role("button", name="Why").click()
    expect(tab.locator("#drawer .answer")).to_have_text(
        f"The crawl found a link to it on a seed. It only redirects to {site.url('/a')}, which is listed by "
        "itself, so it is no find."
    )
    expect(tab.locator(".trail .url").last).to_contain_text("/old")
    expect(tab.locator("#drawer")).to_contain_text("The most promising links are fetched first.")
    tab.keyboard.press("Escape")
    tab.locator("#pages li", has_text="/listed").get_by_role("button", name="Why").click()
    expect(tab.locator(".trail strong")).to_have_text(["Seed", "The site’s sitemap", "Listed there"])


def test_every_site_can_be_chosen_and_no_relevance_is_rounded_up(tab, marking_server):
    db = marking_server.db
    with ExitStack() as stack:
        sites = [stack.enter_context(Site({"/": sport()}, host=f"127.0.0.{n}")) for n in range(1, 53)]
        crawl_aside(db, *(site.url() for site in sites), name="sites")
    own = "SELECT f.id FROM _fetches f JOIN _crawls c ON c.id = f.crawl_id WHERE c.name = 'sites'"
    with closing(sqlite3.connect(db)) as store, store:
        store.execute(f"UPDATE _verdicts SET relevance = 0.7496 WHERE id IN ({own})")
    tab.goto(marking_server.server.printed("Results") + "&crawl=sites")
    expect(tab.get_by_label("Site", exact=True).locator("option")).to_have_count(53)
    tab.get_by_label("Site", exact=True).select_option("127.0.0.9")
    expect(tab.locator("#pages .relevance")).to_have_text(["Relevance 74%"])
    assert run("results", "--db", db, "--name", "sites").stdout.splitlines()[1].startswith("0.74 ")


def test_notices_go_when_the_server_is_back(tab, marked, tmp_path):
    port = reserved_port()
    with running_server(tmp_path, "--db", marked.db, "--port", port) as server:
        tab.goto(server.printed("Results"))
        expect(tab.locator("#pages li").first).to_be_visible()
    tab.get_by_role("button", name="Export CSV").click()
    expect(tab.locator("#problem")).to_contain_text("The export failed")
    tab.get_by_label("Finds only").check()
    expect(tab.locator("#no-pages")).to_have_text("The server does not answer.")
    expect(tab.locator("#total")).to_have_text("")
    tab.get_by_role("button", name="Export CSV").click()
    expect(tab.locator("#offline")).to_be_visible()
    with running_server(tmp_path, "--db", marked.db, "--port", port):
        expect(tab.locator("#total")).to_have_text(re.compile(r"[1-9]\d* matching"))
        expect(tab.locator(".notice:visible")).to_have_count(0)
        other = tab.context.new_page()
        other.goto(tab.url)
        state(other, "crawl")
        other.close()


def test_it_works_in_firefox(marked):
    with firefox_with_extension(marked.server.firefox_folder) as firefox:
        tab = firefox.open(marked.server.printed("Results"))
        shown(tab, "#crawl-name", marked.name)
        tab.fill("[name=search]", "goalkeep*")
        shown(tab, "#total", "2 matching")
        tab.click("#pages .wanted")
        shown(tab, "#effect", "Marked as wanted")
        for button, words in (("Why", "You marked it wanted"), ("Text", "The team won the football match")):
            tab.click(f"[data-key^='{button} ']")
            shown(tab, "#drawer", words)
            tab.click("#drawer-close")
        other = firefox.open(tab.evaluate("() => location.href"))
        shown(other, "#total", "2 matching")
        tab.evaluate("() => history.back()")
        eventually(lambda: "finds first" in tab.inner_text("#total"))


def test_the_evaluation_report_keeps_its_labels_on_a_narrow_screen(tab, tmp_path):
    for label in (
        "Health",
        "Software Development",
        "Science & Technology",
        "Finance & Business",
        "Art & Design",
    ):
        (tmp_path / "pages" / label).mkdir(parents=True)
        (tmp_path / "pages" / label / "a.html").write_text(health() if len(label) % 2 else sport(), "utf-8")
    run("evaluate", tmp_path / "pages", "--model", "built-in", "--report", tmp_path / "report.html")
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto((tmp_path / "report.html").as_uri())
    tab.evaluate("document.querySelectorAll('.scroll').forEach((each) => (each.scrollLeft = 9999))")
    cells = tab.locator("tbody th, [data-name='Best guess']").all()
    assert len(cells) >= 14
    assert all(0 <= box["x"] <= 320 - box["width"] for box in (cell.bounding_box() for cell in cells))
