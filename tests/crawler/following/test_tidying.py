import calendar

from hypothesis import given
from hypothesis import strategies as st

from classifier.kinds.decision import kind_of
from classifier.kinds.network import KINDS
from classifier.page import Link, Page
from classifier.urls import normalize_url
from crawler.policy.listings import next_pages
from crawler.policy.traps import STALE_PAGES_TO_CUT, pattern_of
from tests.support.crawling import HEALTH, crawl, health, results
from tests.support.news_site import listing, prose, story, story_path
from tests.support.site import Reply, html

ONE_AT_A_TIME = {"CONCURRENT_REQUESTS": 1}


class Endless(dict):
    """Pages, and a function that makes one for any other path."""

    def __init__(self, pages, make):
        super().__init__(pages)
        self._make = make

    def get(self, path, default):
        return super().get(path, default) if path in self or path == "/robots.txt" else self._make(path)


def canonical(path):
    return f'<link rel="canonical" href="{path}">'


def copies(db, site):
    rows = results(db).items()
    return {path: row["duplicate_of"].removeprefix(site.origin) for path, row in rows if row["duplicate_of"]}


def test_copies_are_marked_and_their_links_still_count(db, site):
    flu, gout = prose("health", "flu", 200), prose("health", "gout", 200)
    pages = {
        "/flu": html("Flu", flu),
        "/mirror": html("Flu", flu, menu=["/only-here"]),
        "/print": html("Print: Flu", f"{flu} Printed on Monday."),
        "/sequel": html("Flu, part 2", f"{flu} Printed on Monday."),
        "/amp": canonical("/gout") + html("Gout", f"{gout} {prose('health', 'extra', 25)}"),
        "/gout": html("Gout", gout),
        "/thin": html("Soon", "Coming soon."),
        "/thin-too": html("Soon", "Coming soon."),
        "/empty": "<body>",
        "/empty-too": "<body>",
    }
    site.pages = pages | {"/only-here": health()}
    seeds = [site.url(path) for path in pages]
    crawl(db, *seeds, max_pages=1, settings=ONE_AT_A_TIME)
    crawl(db, *seeds, settings=ONE_AT_A_TIME)
    assert copies(db, site) == {"/mirror": "/flu", "/print": "/flu", "/amp": "/gout"}
    assert results(db)["/only-here"]["is_find"]


def test_a_wrong_canonical_and_numbered_articles_lose_nothing(db, site):
    """The articles differ in one sentence, and each is linked only from the one before."""
    for n in range(40):
        text = HEALTH + prose("health", n, 12)
        site.pages[f"/?p={n}"] = canonical("/?p=0") + html(f"Note {n}", text, [f"/?p={(n + 1) % 40}"])
    summary = crawl(db, site.url("/?p=0"))
    assert sorted(site.paths) == sorted(site.pages)
    assert (copies(db, site), summary.held) == ({}, {})


def test_an_archive_of_200_pages_is_read_to_its_end(db, site):
    """Its pages say next to nothing new, but each leads to a new story."""
    for n in range(1, 201):
        pager = [(f"/archive?page={n + 1}", "Next")] if n < 200 else []
        page = listing("Archive", [("health", 0)], pager, teasers=False)
        site.pages[f"/archive?page={n}"] = page.replace(story_path("health", 0), story_path("health", n))
        site.pages[story_path("health", n)] = story("health", n)
    crawl(db, site.url("/archive?page=1"))
    assert set(site.pages) <= set(site.paths)


def trap(path):
    if path.startswith("/calendar/"):
        year, month = divmod(number := int(path.rpartition("/")[2]), 12)
        days = " ".join(f"{year}-{month + 1}-{day}" for day in range(1, 29))
        links = [f"/calendar/{number + step}" for step in (-1, 1)] + [f"/export?month={number}"]
        return html(f"{calendar.month_name[month + 1]} {year}", f"No events. {days}", links)
    if path.startswith("/search"):
        return html(
            "Search", f"{HEALTH} You asked for {path}", [f"{path}&{name}{len(path)}=1" for name in "ab"]
        )
    if path.startswith("/export"):
        return Reply("BEGIN:VCALENDAR", content_type="text/calendar")
    if path.startswith("/photo"):
        return f'<a href="/photo?n={int(path.rpartition("=")[2]) + 1}"><img src="/next.png"></a>'
    return html("Loop", HEALTH, ["docs/", "help/"])


def test_traps_are_cut_off_and_stay_so_after_a_restart(db, site):
    starts = ["/calendar/24300", "/search?q=1", "/photo?n=1", "/loop/"]
    site.pages = Endless({"/": health(*starts)}, trap)
    crawl(db, site.url(), follow="all", max_pages=50)
    summary = crawl(db, site.url(), follow="all", max_pages=300)
    assert summary.stop_reason == "finished"
    assert summary.held["trap"] >= 4
    for start in starts:
        assert sum(path.startswith(start[:5]) for path in site.paths) < 4 * STALE_PAGES_TO_CUT
    assert crawl(db, site.url(), follow="all", max_pages=300, tunnel=1).new_pages == 0


def test_look_alikes_rank_last_but_are_not_dropped(db, site):
    same = health()
    alike = [(f"/view?id={n}", "vaccine for the disease") for n in range(25)]
    site.pages = {path: same for path, _ in alike} | {
        "/": health(*alike, ("/plain", "hospital")),
        "/plain": health(),
    }
    site.pages["/view?id=24"] = health()
    crawl(db, site.url(), settings=ONE_AT_A_TIME)
    assert site.paths.index("/plain") < 12
    assert results(db)["/view?id=24"]["is_find"]


def test_a_cut_pattern_opens_again_when_it_gives_new_text(db, site):
    site.pages = Endless({}, lambda path: html("Same", HEALTH, [f"/n/{int(path[3:]) + 1}"]))
    assert crawl(db, site.url("/n/0")).held == {"trap": 1}
    cut = f"/n/{len(site.paths)}"
    site.pages |= {"/n/500": html("New", prose("health", 1)), cut: html("Newer", prose("health", 2))}
    crawl(db, site.url("/n/500"), name=results(db)["/n/0"]["crawl"])
    assert site.paths[-2:] == ["/n/500", cut]


@given(st.text("ab1²٣/?&=-.page", max_size=30), st.text(max_size=20))
def test_any_url_and_anchor_can_be_weighed(path, anchor):
    url = normalize_url(f"http://localhost/{path}")
    page = Page(url, text=anchor, link_share=0.5).with_links([Link(f"{url}2", anchor)])
    assert set(next_pages(page)) <= set(page.links)
    assert kind_of(page) in (*KINDS, None)
    assert pattern_of(url) == pattern_of(url.replace("1", "11")) or "%" in url
