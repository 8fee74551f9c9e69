"""A refresh keeps good text, reads a list as far as it is new, and tells the vanished from the live."""

import csv
import io

import pytest

from tests.support.commands import json_lines, run
from tests.support.crawling import crawl, health, query, results
from tests.support.news_site import listing, story, story_path
from tests.support.site import Reply, html, redirect

LINKS = [(f"/other{number}", f"Section {number}") for number in range(6)]
LOGIN = html("Sign in", "Please sign in to continue reading.", LINKS) + "<input type=password>"
NOT_FOUND = html("Page not found", "Sorry, we could not find the page that you asked for.", LINKS)


def text_of(db, url):
    return query(db, "SELECT text FROM texts WHERE url = ?", url)[0]["text"]


@pytest.mark.parametrize(
    ("instead", "is_gone"),
    [
        (LOGIN, False),
        (NOT_FOUND, True),
        (redirect("/login"), False),
        (redirect("/account"), False),
        (f"{NOT_FOUND}<meta http-equiv=refresh content='3;url=/home'>".replace("<a ", "<b "), True),
        (html("Error 503", "Sorry, the database server could not be found."), False),
    ],
    ids=range(6),
)
def test_a_wall_never_replaces_good_text(db, site, instead, is_gone):
    good = {"/": health("/a", "/b"), "/a": health(), "/b": health()}
    site.pages = good | {"/login": LOGIN, "/account": LOGIN, "/home": health()}
    crawl(db, site.url())
    before = [text_of(db, site.url(path)) for path in ("/a", "/b")]
    site.pages |= {"/a": instead, "/b": instead}
    summary = crawl(db, site.url(), refresh=True)
    assert [text_of(db, site.url(path)) for path in ("/a", "/b")] == before
    assert (summary.refresh.changed, summary.refresh.vanished) == (0, 2 * is_gone)
    site.pages |= good
    assert crawl(db, site.url(), refresh=True).refresh.unchanged == 3
    assert all(results(db)[path]["final_url"] == site.url(path) for path in good)


def paged(stories):
    """Five on a page, newest first."""
    pages = {story_path(*each): story(*each) for each in stories}
    for number, start in enumerate(range(0, len(stories), 5), 1):
        pager = [(f"/list?page={number + 1}", "Older")] * (start + 5 < len(stories))
        pages["/list" + f"?page={number}" * (number > 1)] = listing(
            "Latest", stories[start : start + 5], pager
        )
    return pages


@pytest.mark.parametrize("budgets", [[100], [6, 100]])
def test_a_list_is_read_on_until_its_entries_are_old(db, site, budgets):
    old = [("health", number) for number in range(5)] + [("sport", number) for number in range(25)]
    site.pages = paged(old)
    crawl(db, site.url("/list"))
    assert not results(db)["/list?page=2"]["on_topic"]
    new = [("health", number) for number in range(100, 112)]
    site.pages = paged(new + old)
    for budget in budgets:
        crawl(db, site.url("/list"), refresh=True, refresh_pages=budget)
    assert all(results(db)[story_path(*each)]["is_find"] for each in new)
    assert "/list?page=8" not in site.paths


def test_a_list_is_read_on_past_new_entries_that_are_off_topic(db, site):
    old = [("health", number) for number in range(5)] + [("sport", number) for number in range(25)]
    site.pages = paged(old)
    crawl(db, site.url("/list"))
    new = [("health", number) for number in range(100, 105)]
    site.pages = paged([("sport", number) for number in range(100, 115)] + new + old)
    crawl(db, site.url("/list"), refresh=True)
    assert all(results(db)[story_path(*each)]["is_find"] for each in new)
    assert "/list?page=9" not in site.paths


def test_an_unchanged_list_is_not_read_on(db, site):
    site.pages = paged(
        [("health", number) for number in range(5)] + [("sport", number) for number in range(9)]
    )
    crawl(db, site.url("/list"))
    site.hits.clear()
    crawl(db, site.url("/list"), refresh=True)
    assert "/list?page=2" not in site.paths


def test_a_vanished_find_is_marked_everywhere_and_counted_apart(db, site, tmp_path):
    site.pages = {"/": health("/a", "/b"), "/a": health(), "/b": health()}
    crawl(db, site.url())
    site.pages["/a"] = Reply("Gone", 410)
    summary = crawl(db, site.url(), refresh=True)
    assert (summary.finds, summary.vanished_finds) == (2, 1)
    assert query(db, "SELECT finds, vanished_finds FROM crawls") == [{"finds": 2, "vanished_finds": 1}]
    for flags in (["--finds"], ["--text"], ["--markdown"]):
        shown = run("results", "--db", db, *flags, "--format", "jsonl")
        assert [bool(row["vanished_at"]) for row in json_lines(shown.stdout)] == [False, False, True]
        assert "2 finds, 1 more that vanished." in shown.stderr
    table = run("results", "--db", db, "--text", "--format", "csv").stdout
    assert list(csv.DictReader(io.StringIO(table)))[-1]["vanished_at"]
    run("results", "--db", db, "--markdown", "-o", f"{tmp_path}/corpus/")
    assert sum('vanished_at: "2' in file.read_text("utf-8") for file in (tmp_path / "corpus").iterdir()) == 1
    assert "since vanished" in run("report", "--db", db).stdout
    assert "Now 2 finds, as before." in run("rescore", "--db", db).stderr
    assert "Now 2 finds, as before." in run("mark", "--db", db, "--wanted", site.url("/b")).stderr
