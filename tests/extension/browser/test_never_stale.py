"""The badge and the popup follow the tab, the lessons, the crawls and the server."""

import json

import pytest

from extension.server.pairing.browser_folder import PACKAGED_FOLDER
from tests.support.browser import chromium_with_extension, playwright_session, shown, state_of
from tests.support.crawling import HEALTH, SPORT, distinct, health
from tests.support.firefox import firefox_with_extension
from tests.support.gate import Gate
from tests.support.pdf import pdf, served
from tests.support.ports import reserved_port
from tests.support.server import running_server
from tests.support.site import Reply, html
from tests.support.waiting import eventually

APP = f"""<!doctype html><title>Reader</title><main id=view></main><script>
const views = {json.dumps({"#/health": HEALTH, "#/sport": SPORT})};
const draw = (name) => (view.innerHTML = `<p>${{views[name]}}</p>`);
const drawLate = (name) => {{ view.innerHTML = "<progress></progress>"; setTimeout(draw, 700, name) }};
draw(location.hash || "#/health");
onhashchange = () => setTimeout(draw, 700, location.hash);
</script>"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A server that a test may restart, and a browser that is paired with it."""

    class Own:
        home, port = tmp_path_factory.mktemp("home"), reserved_port()

        def start(self):
            self.running = running_server(self.home, "--port", self.port)
            self.server = self.running.__enter__()

        def stop(self):
            self.server.stop()
            self.running.__exit__(None, None, None)

    each = Own()
    each.start()
    with (
        playwright_session() as playwright,
        chromium_with_extension(playwright, each.server.extension_folder) as browser,
    ):
        each.browser = browser
        yield each
    each.stop()


@pytest.fixture
def visit(own, site):
    site.pages["/app"] = APP
    yield lambda path: own.browser.open(f"http://localhost:{site.port}{path}")
    own.browser.close_tabs()
    own.browser.evaluate("() => Promise.all([chrome.storage.local.clear(), chrome.storage.session.clear()])")
    own.server.request("DELETE", "/v1/lessons")


def height(popup):
    """With whatever has to be scrolled to."""
    parts = "[...document.body.children].reduce((sum, part) => sum + part.scrollHeight, 0)"
    return popup.evaluate(parts)


def teach(popup, category):
    popup.fill("#lesson-category", category)
    popup.press("#lesson-category", "Enter")
    shown(popup, "#teach-status", f"Learnt as {category}.")


def test_the_badge_follows_what_the_tab_shows(own, visit, site):
    def badge(text):
        read = (
            "async () => chrome.action.getBadgeText({tabId: (await chrome.tabs.query({active: true}))[0].id})"
        )
        eventually(lambda: own.browser.evaluate(read) == text)

    tab = visit("/app")
    popup = own.browser.popup_for(tab)
    popup.click("#badge")
    eventually(lambda: own.browser.evaluate("async () => (await chrome.storage.local.get()).settings?.badge"))
    popup.close()
    tab.bring_to_front()
    badge("Hlth")
    tab.evaluate("location.hash = '#/sport'")
    badge("Sprt")
    tab.evaluate("history.pushState(null, '', '/next'); drawLate('#/health')")
    badge("Hlth")
    tab.evaluate("draw('#/sport')")
    badge("Sprt")

    own.stop()
    tab.evaluate("draw('#/health')")
    badge("")
    own.start()
    badge("Hlth")

    with Gate() as gate:
        site.pages |= {"/stuck": html("Cup final", SPORT) + "<img src=/image>", "/image": gate.before("")}
        tab.goto(f"http://localhost:{site.port}/stuck", wait_until="commit")
        badge("Sprt")


def test_a_popup_that_is_opened_while_a_page_loads_looks_again(own, visit, site):
    with Gate() as gate:

        def pieces():
            yield b"<!doctype html><title>Loading</title><main>" + b" " * 2000
            yield gate.before(f"<p>{HEALTH}</p>".encode())(site.hits[-1])

        site.pages["/slow"] = lambda _: Reply(pieces())
        tab = visit("/article")
        tab.goto(f"http://localhost:{site.port}/slow", wait_until="commit")
        popup = own.browser.popup_for(tab)
        assert popup.inner_text("#category") == "Cannot tell"
    shown(popup, "#category", "Health")


@pytest.mark.parametrize(("path", "route"), [("/app", "#/"), ("/panels", "#")])
def test_a_lesson_in_an_app_holds_for_its_view_alone(own, visit, site, path, route):
    panels = f"<section id=health><p>{HEALTH}</section><section id=sport><p>{SPORT}</section>"
    site.pages["/panels"] = (
        f"<title>Reader</title><style>section:not(:target) {{display: none}}</style>{panels}"
    )
    tab = visit(f"{path}{route}health")
    popup = own.browser.popup_for(tab)
    popup.click("#open-teach")
    with own.browser.context.expect_event(
        "request", lambda each: each.url.endswith("/v1/lessons") and each.post_data
    ) as sent:
        teach(popup, "Fevers")
    assert f"{route}health" not in sent.value.post_data
    assert [popup.inner_text(f"#{name}") for name in ("category", "score", "explanation")] == [
        "Fevers",
        "Taught",
        "You taught Skimhound this page.",
    ]
    tab.evaluate(f"location.hash = '{route}sport'")
    shown(popup, "#category", "Sports & Fitness")
    tab.evaluate(f"location.hash = '{route}health'")
    shown(popup, "#category", "Fevers")


def test_deleting_lessons_asks_and_can_be_undone_and_the_popup_fits(own, visit):
    def lessons():
        return [lesson["category"] for lesson in own.server.request("GET", "/v1/lessons").body["lessons"]]

    for number, category in enumerate(["Bees"] * 9 + ["Sports"]):
        lesson = {"url": f"https://a.test/{number}", "html": html("Cup final", SPORT), "category": category}
        own.server.request("POST", "/v1/lessons", lesson)
    tab, before = visit("/article"), lessons()
    popup = own.browser.popup_for(tab)
    popup.click("#open-teach")
    popup.click("#lessons-heading")
    popup.dblclick("#forget-all")
    assert popup.is_visible("#forget-question") and lessons() == before
    assert height(popup) <= 600
    popup.click("#really-forget-all")
    shown(popup, "#teach-status", "All lessons are deleted.")
    assert lessons() == []
    popup.close()

    popup = own.browser.popup_for(tab)
    popup.click("#open-teach")
    popup.click("#undo-lesson")
    shown(popup, "#teach-status", "is back")
    assert lessons() == before
    popup.click("#lessons-heading")
    popup.get_by_role("button", name="Delete the category Bees").dblclick()
    shown(popup, "#teach-status", "The lessons on Bees are deleted.")
    assert lessons() == ["Sports"]
    assert "Bees" not in own.server.request("GET", "/v1/categories").body["categories"]


def test_grouping_leaves_a_lone_tab_alone_and_takes_a_double_click_for_one(own, visit, site):
    site.pages["/sport"] = html("Cup final", SPORT)
    tabs = [visit(path) for path in ("/p/0", "/sport", "/p/1")]
    popup = own.browser.popup_for(tabs[-1])
    popup.dblclick("#group")
    outcome = shown(popup, "#group-status", "Put")
    assert outcome == "Put 2 tabs in 1 group. Left 1 tab alone, as no other is like it."
    assert [group["title"] for group in own.browser.evaluate("() => chrome.tabGroups.query({})")] == [
        "Health"
    ]
    popup.click("#group")
    shown(popup, "#group-status", "The tabs are grouped already.")
    assert popup.is_visible("#undo-group")


def test_crawls_by_keyboard_show_new_finds_and_each_other_and_the_servers_end(own, visit, site):
    def start(words):
        popup.focus("#open-find")
        popup.keyboard.press("Enter")
        popup.keyboard.press("ControlOrMeta+a")
        popup.keyboard.type(words)
        popup.keyboard.press("Enter")
        shown(popup, "#crawl-label", words.capitalize())

    with Gate() as gate:
        site.pages |= {
            "/start": health(("/find", "Treating disease")),
            "/find": html("<b>Fever</b> and disease", distinct(HEALTH), ["/held"]),
            "/held": gate.before(health()),
        }
        popup = own.browser.popup_for(visit("/start"))
        assert popup.inner_text("#seen") == "No crawl has seen this page."
        start("treating disease")
        shown(popup, "#crawl-counts", "1 find · 2 of 100 pages")
        assert popup.inner_text("#best-finds") == "<b>Fever</b> and disease"
        shown(popup, "#seen", "A crawl has seen this page.")
        start("doctors and patients")
        shown(popup, "#earlier-crawls", "Treating disease")
        shown(popup, "#best-finds", "Fever")
        assert height(popup) <= 600
        popup.get_by_role("button", name="Stop the crawl Treating disease").press("Enter")
        shown(popup, "#earlier-crawls", "Hide")
        own.stop()
        shown(popup, "#crawl-state", "The server has stopped")
        own.start()
        shown(popup, "#crawl-state", "The crawl has ended")


def test_a_pdf_is_read_by_the_extension_and_a_dead_site_is_named(own, visit, site):
    site.pages["/paper"] = served(pdf(HEALTH, heading="Treating disease"))
    popup = own.browser.popup_for(visit("/paper"))
    assert popup.inner_text("#category") == "Health"
    popup.click("#open-teach")
    teach(popup, "Papers")
    assert not any("Skimhound" in hit.headers["User-Agent"] for hit in site.hits)
    tab, dead = visit("/article"), f"http://localhost:{reserved_port()}/"
    with pytest.raises(Exception, match="REFUSED"):
        tab.goto(dead)
    assert state_of(own.browser.popup_for(tab, dead)) == "down"


def test_firefox_takes_no_for_an_answer_and_reads_a_pdf_once_allowed(own, site):
    site.pages["/paper"] = served(pdf(HEALTH, heading="Treating disease"))
    with firefox_with_extension(own.server.firefox_folder, prompts=True) as firefox:
        popup = firefox.popup_for(firefox.open(f"http://localhost:{site.port}/article"))
        for control, status in (("#group", "#group-status"), ("#badge", "#badge-status")):
            popup.click(control)
            firefox.answer_prompt(allow=False)
            shown(popup, status, "permission was not given")
        assert not popup.evaluate("() => document.getElementById('badge').checked")
        assert firefox.evaluate("() => chrome.permissions.getAll()")["origins"] == ["http://127.0.0.1/*"]

        tab = firefox.open(f"http://localhost:{site.port}/paper")
        popup = firefox.popup_for(tab)
        shown(popup, "#failure-title", "This is a PDF")
        popup.click("#allow-pdf")
        firefox.answer_prompt(allow=True)
        shown(popup, "#category", "Health")
    assert not any("Skimhound" in hit.headers["User-Agent"] for hit in site.hits)
    assert (
        "https:" not in (PACKAGED_FOLDER / "manifest.json").read_text("utf-8").partition("extension_pages")[2]
    )


def test_a_mark_changes_the_finds_of_a_crawl_that_has_ended(own, visit, site):
    site.pages |= {"/": health("/find"), "/find": health()}
    popup = own.browser.popup_for(visit("/"))
    popup.click("#open-find")
    popup.click("#start")
    shown(popup, "#crawl-state", "ended")
    popup = own.browser.popup_for(visit("/find"))
    shown(popup, "#crawl-counts", "1 find ")
    popup.click("#unwanted")
    shown(popup, "#crawl-counts", "0 finds")
    assert popup.locator("#best-finds a").count() == 0
