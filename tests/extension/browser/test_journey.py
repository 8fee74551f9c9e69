"""One user's way through every feature, in real Chromium and in real Firefox, against the real server.

Tabs use `localhost`, which the extension may not read until the user clicks its button or gives a permission.
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from urllib.parse import parse_qs, urlsplit

import pytest

from extension.server.pairing.browser_folder import PACKAGED_FOLDER
from tests.support.browser import chromium_with_extension, playwright_session, shown, state_of
from tests.support.firefox import firefox_with_extension
from tests.support.health_site import ARTICLE_TEXT, health_pages
from tests.support.server import running_server
from tests.support.site import Site, html
from tests.support.waiting import eventually as until

SPORT = "The team won the league match with a late goal, and the coach praised the players this season. " * 8
BEES = (
    "The beekeeper opens the hive, smokes the bees, finds the queen and lifts frames of honey and brood. " * 8
)
NEW_CATEGORY = "<b>Bees</b>"


def pages():
    more = [(f"/more/{n}", f"Disease symptoms and treatment {n}") for n in range(60)]
    return (
        health_pages()
        | {path: html(title, f"{ARTICLE_TEXT} {title}") for path, title in more}
        | {
            "/article": html("Malaria: symptoms and treatment", ARTICLE_TEXT, more),
            "/sport": html("Cup final", SPORT),
            "/bees": html("Opening the hive", BEES),
            # Its title and its text disagree, which shows what was read.
            "/asleep": html("Champions League final: goals and highlights", ARTICLE_TEXT),
            "/blank": html("Inbox"),
        }
    )


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    """With the extension as a store would give it: no pairing file."""
    with ExitStack() as stack:
        if request.param == "firefox":
            yield stack.enter_context(firefox_with_extension(PACKAGED_FOLDER))
        else:
            playwright = stack.enter_context(playwright_session())
            yield stack.enter_context(chromium_with_extension(playwright, PACKAGED_FOLDER))


def test_pair_classify_teach_group_badge_and_crawl(browser, tmp_path):
    with running_server(tmp_path) as server, Site(pages()) as site:
        journey = Journey(browser, server, site, tmp_path)
        journey.pair_and_classify()
        journey.teach()
        journey.crawl_from_a_tab()
        journey.group_and_undo()
        journey.crawl_from_a_group()
        journey.badge()
        assert browser.real_popup_category(journey.last) == "Health"


class Journey:
    def __init__(self, browser, server, site, home):
        self.browser, self.server, self.site, self.home = browser, server, site, home
        self.origin = f"http://localhost:{site.port}"

    def pair_and_classify(self):
        self.article = self.visit("/article")
        popup = self.browser.popup_for(self.article)
        assert state_of(popup) == "unpaired"
        popup.fill("#port", str(self.server.port))
        popup.click("#pair")
        code = until(lambda: popup.inner_text("#pairing-code"))
        popup.close()  # As it does when the user turns to the terminal.
        approval = subprocess.run(
            [sys.executable, "-m", "skimhound", "pair"],
            input="y\n",
            env=os.environ | {"SKIMHOUND_HOME": str(self.home)},
            capture_output=True,
            encoding="utf-8",
        )
        assert approval.returncode == 0, approval.stderr
        assert code in approval.stdout + approval.stderr
        until(
            lambda: self.browser.evaluate("async () => (await chrome.storage.local.get()).settings?.pairing")
        )

        popup = self.browser.popup_for(self.article)
        assert popup.inner_text("#seen") == "No crawl has seen this page."
        assert self.site.paths.count("/article") == 1
        popup.close()

    def teach(self):
        tab = self.visit("/bees")
        popup = self.browser.popup_for(tab)
        untaught = popup.inner_text("#category")
        popup.click("#open-teach")
        removals = (
            ["#undo-lesson"],
            ["#lessons-heading", ".lesson button"],
            ["#forget-all", "#really-forget-all"],
        )
        for clicks in removals:
            popup.fill("#lesson-category", NEW_CATEGORY)
            popup.click("#save-lesson")
            shown(popup, "#teach-status", f"Learnt as {NEW_CATEGORY}.")
            assert popup.inner_text("#category") == NEW_CATEGORY
            assert len(self.get("/v1/lessons")["lessons"]) == 1
            for selector in clicks:
                popup.click(selector)
            shown(popup, "#teach-status", "deleted")
            assert popup.inner_text("#category") == untaught
            assert self.get("/v1/lessons")["lessons"] == []
        popup.close()
        tab.close()

    def crawl_from_a_tab(self):
        popup = self.browser.popup_for(self.article)
        popup.click("#open-find")
        popup.fill("#max-pages", "50")
        popup.click("#start")
        shown(popup, "#crawl-counts", "of 50 pages")
        popup.close()
        until(lambda: any(path.startswith("/more/") for path in self.site.paths))

        popup = self.browser.popup_for(self.article)
        shown(popup, "#crawl-state", "Crawling")
        until(lambda: not popup.inner_text("#crawl-counts").startswith("0 "))
        name = self.crawl_name()
        until(lambda: self.get(f"/v1/crawls/{name}")["pages"] > 1)
        popup.click("#stop")
        shown(popup, "#crawl-state", "ended")
        popup.close()
        assert 1 < self.get(f"/v1/crawls/{name}")["pages"] < 50

        popup = self.browser.popup_for(self.article)
        assert popup.inner_text("#seen") == "A crawl has seen this page."
        self.mark(popup, name)
        popup.click("#crawl-results")
        results = until(lambda: [tab for tab in self.tabs() if "/results/" in tab.get("url", "")])[0]
        assert urlsplit(results["url"]).port == self.server.port
        assert parse_qs(urlsplit(results["url"]).fragment)["crawl"] == [name]
        assert self.browser.evaluate("() => chrome.permissions.getAll()")["origins"] == ["http://127.0.0.1/*"]
        self.browser.close_tabs()

    def mark(self, popup, name):
        assert popup.evaluate("() => document.getElementById('mark-crawl').value") == name
        lookup = f"/v1/marks?url={self.origin}/article"
        popup.click("#unwanted")
        shown(popup, "#mark-status", "Marked as unwanted.")
        assert [page["mark"] for page in self.get(lookup)["pages"]] == ["unwanted"]
        assert popup.evaluate("() => document.body.scrollWidth") == 360
        popup.click("#unwanted[aria-pressed=true]")
        shown(popup, "#mark-status", "Mark cleared.")
        assert [page["mark"] for page in self.get(lookup)["pages"]] == [None]

    def group_and_undo(self):
        paths = ["/p/0", "/p/1", "/sport", "/p/2", "/p/3", "/asleep", "/blank", "/p/4"]
        self.last = [self.visit(path) for path in paths][-1]
        self.browser.evaluate("""async () => {
            const [pinned, , , mine, mineToo, asleep] = (await chrome.tabs.query({})).slice(-8);
            await chrome.tabs.update(pinned.id, {pinned: true});
            await chrome.tabs.group({tabIds: [mine.id, mineToo.id]});
            await chrome.tabs.discard(asleep.id);
        }""")
        self.popup = popup = self.browser.popup_for(self.last)
        before = [(tab["id"], tab["groupId"]) for tab in self.tabs()]
        popup.click("#group")
        assert shown(popup, "#group-status", "Put") == "Put 4 tabs in 2 groups. Cannot tell for 1 tab."
        assert self.groups() == {
            "": ["/p/2", "/p/3"],
            "Health": ["/p/1", "/p/4"],
            "Sports & Fitness": ["/sport", "/asleep"],
        }
        assert self.tab("/p/0")["pinned"]

        popup.click("#undo-group")
        shown(popup, "#group-status", "back as they were")
        assert [(tab["id"], tab["groupId"]) for tab in self.tabs()] == before
        assert self.tab("/asleep")["discarded"]
        assert self.site.paths.count("/asleep") == 1

    def crawl_from_a_group(self):
        self.popup.click("#group")
        shown(self.popup, "#group-status", "Put 4 tabs")
        self.popup.close()
        earlier = self.crawl_name()
        popup = self.browser.popup_for(self.last)
        popup.click("#open-find")
        popup.click("#from-group")
        popup.fill("#max-pages", "2")
        popup.click("#start")
        until(lambda: self.crawl_name() != earlier)
        shown(popup, "#crawl-counts", "2 of 2 pages")
        shown(popup, "#crawl-state", "ended")
        for path in ("/p/1", "/p/4"):
            assert self.get(f"/v1/lookup?url={self.origin}{path}")["category"] == "Health"
        assert popup.inner_text("#crawl-message") in (
            "The budget is used up.",
            "No promising links are left.",
        )
        popup.click("#hide-crawl")
        until(lambda: self.crawl_name() is None)
        self.popup = popup

    def badge(self):
        def badge_of(path):
            return self.browser.evaluate("tabId => chrome.action.getBadgeText({tabId})", self.tab(path)["id"])

        assert badge_of("/sport") == ""
        self.popup.bring_to_front()
        self.popup.click("#badge")
        until(lambda: badge_of("/sport") == "Sprt")
        self.visit("/p/5")
        until(lambda: badge_of("/p/5") == "Hlth")
        self.popup.bring_to_front()
        self.popup.click("#badge")
        until(lambda: badge_of("/sport") == badge_of("/p/5") == "")
        assert self.site.paths.count("/asleep") == 1

    def visit(self, path):
        return self.browser.open(self.origin + path)

    def get(self, path):
        return self.server.request("GET", path).body

    def crawl_name(self):
        return self.browser.evaluate("async () => (await chrome.storage.local.get()).settings.crawl")

    def tabs(self):
        return self.browser.evaluate("() => chrome.tabs.query({})")

    def tab(self, path):
        [tab] = [tab for tab in self.tabs() if tab.get("url") == self.origin + path]
        return tab

    def groups(self):
        tabs = self.tabs()
        return {
            group["title"]: [urlsplit(tab["url"]).path for tab in tabs if tab["groupId"] == group["id"]]
            for group in self.browser.evaluate("() => chrome.tabGroups.query({})")
        }
