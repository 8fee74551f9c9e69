import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing

from tests.support.commands import assert_refused, json_lines, run
from tests.support.crawling import HEALTH, crawl, distinct, health, query, results, scrapy_crawl, sport
from tests.support.site import Reply, html, redirect

MONDAY = "Mon, 06 Jan 2025 00:00:00 GMT"


def conditional(body, header, value):
    condition = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}[header]
    return lambda hit: (
        Reply(status=304) if hit.headers.get(condition) == value else Reply(body, headers={header: value})
    )


def listing(*paths):
    entry = '<li><a href="{0}">Doctors treat the disease with a vaccine in hospital, {0}</a></li>'
    return f"<title>Health news</title><main><ul>{''.join(map(entry.format, paths))}</ul></main>"


def command(db, site, *more):
    return "crawl", site.url(), "--topic", "health", "--delay", "0", "--db", str(db), *more


def paths_of(site, *arguments):
    rows = json_lines(run(*arguments, "--format", "jsonl").stdout)
    return {row["url"].removeprefix(site.origin) for row in rows}


def test_a_refresh_says_what_became_of_each_page_and_keeps_the_last_good_text(db, site):
    names = ["/etag", "/dated", "/menu", "/edited", "/gone", "/home", "/broken", "/wall", "/moved", "/shut"]
    text = distinct(HEALTH)
    site.pages = {path: health() for path in names} | {
        "/": health(*names, "/sport"),
        "/etag": conditional(health(), "ETag", '"one"'),
        "/dated": conditional(health(), "Last-Modified", MONDAY),
        "/menu": html("Disease", text),
        "/edited": html("Disease", distinct(HEALTH) + " Aardvark."),
        "/sport": sport(),
    }
    run(*command(db, site))
    before, texts = results(db), query(db, "SELECT url, text FROM texts")
    assert paths_of(site, "results", "--db", db, "--search", "aardvark") == {"/edited"}
    site.hits.clear()
    site.pages |= {
        "/robots.txt": "User-agent: *\nDisallow: /shut",
        "/menu": html("Disease", text, menu=["/"]),
        "/edited": html("Disease", distinct(HEALTH) + " Zebra.", ["/new"]),
        "/new": health("/newer"),
        "/newer": health(),
        "/gone": Reply(status=410),
        "/home": redirect("/"),
        "/broken": Reply(status=500),
        "/wall": html("Just a moment...", "Checking your browser."),
        "/moved": redirect("/here"),
        "/here": site.pages["/moved"],
    }
    refresh = command(db, site, "--refresh", "-s", "RETRY_TIMES=0")
    told = run(*refresh).stderr
    assert "2 new (finds: 2), 1 changed, 5 unchanged, 2 vanished, 2 failed, 1 not checked." in told
    assert sorted(site.paths) == sorted(["/", *names[:-1], "/here", "/new", "/newer"])
    sent = {hit.path: hit.headers for hit in site.hits}
    assert (sent["/etag"]["If-None-Match"], sent["/dated"]["If-Modified-Since"]) == ('"one"', MONDAY)
    after = results(db)
    for column, moved in (
        ("first_seen_at", []),
        ("changed_at", ["/edited"]),
        ("category", []),
        ("is_find", []),
    ):
        assert [path for path in before if before[path][column] != after[path][column]] == moved
    assert [after[path]["status"] for path in ("/etag", "/gone", "/broken")] == [200, 410, 500]
    now = query(db, "SELECT url, text FROM texts")
    assert [row["url"] for row in texts if row not in now] == [site.url("/edited")]
    shown = [line.split(": skimhound ")[1].split() for line in told.splitlines() if line.startswith("See")]
    assert [paths_of(site, *words) for words in shown] == [{"/edited", "/new", "/newer"}, {"/gone", "/home"}]
    assert paths_of(site, "results", "--db", db, "--search", "aardvark") == set()
    assert paths_of(site, "results", "--db", db, "--search", "zebra") == {"/edited"}
    assert "found it gone" in run("why", site.url("/gone"), "--db", db).stdout
    site.pages["/home"] = health()
    assert "Refresh: 1 changed, 8 unchanged, 1 still missing" in run(*refresh).stderr
    assert paths_of(site, "results", "--db", db, "--vanished") == {"/gone"}


def test_its_budget_is_exact_and_apart_and_goes_to_listings_and_new_links_first(db, site):
    old = [f"/{letter}" for letter in "abcdefghijkl"]
    site.pages = {path: health() for path in [*old, "/new"]} | {"/": health("/list"), "/list": listing(*old)}
    crawl(db, site.url(), name="n", max_pages=6)
    finds = set(site.paths[2:])
    assert results(db)["/list"]["is_listing"]
    site.pages["/list"] = listing(*old, "/new")

    def requests(**options):
        site.hits.clear()
        summary = crawl(db, name="n", **options)
        # Pages that are sent together arrive in any order.
        return summary.stop_reason, sorted(site.paths)

    assert requests(refresh=True, refresh_pages=3) == ("budget", ["/", "/list", "/new"])
    first, second = (set(requests(refresh=True, refresh_pages=4)[1]) for _ in range(2))
    assert first & second == {"/", "/list"}
    assert first ^ second == finds
    assert requests(refresh=True, refresh_pages=100) == ("finished", sorted(["/", "/list", "/new", *finds]))
    assert requests() == ("budget", [])
    _, (path,) = requests(max_pages=7)
    assert path in set(old) - finds


def test_a_killed_refresh_resumes_and_the_next_starts_afresh(db, site):
    paths = [f"/{letter}" for letter in "abcdef"]
    pages = {"/": health(*paths)} | {path: health() for path in paths}
    site.pages = dict(pages)
    run(*command(db, site, "--name", "n", "--max-pages", "7"))
    site.hits.clear()
    reached, killed = threading.Event(), threading.Event()

    def stall(hit):
        if len(site.paths) == 4:
            reached.set()
            killed.wait(60)
        return pages[hit.path]

    site.pages = dict.fromkeys(pages, stall)
    refresh = "crawl", "--name", "n", "--db", str(db), "--refresh", "-s", "CONCURRENT_REQUESTS=1"
    with subprocess.Popen([sys.executable, "-m", "skimhound", *refresh]) as process:
        try:
            assert reached.wait(60)
        finally:
            process.kill()
    killed.set()
    assert " 7 unchanged." in run(*refresh).stderr
    assert Counter(site.paths) == Counter([*pages, site.paths[3]])
    site.hits.clear()
    site.pages = pages | {"/sitemap.xml": site.url("/z"), "/z": health()}
    options = ["name=n", f"db={db}", "refresh=1", "refresh_pages=8", "sitemaps=true"]
    done = scrapy_crawl(*(word for option in options for word in ("-a", option)))
    assert "Refresh: 1 new (finds: 1), 7 unchanged" in done.stderr
    assert sorted(site.paths) == sorted(site.pages)


def test_a_refresh_of_a_site_that_is_down_fails_and_loses_nothing(db, site):
    site.pages = {"/": health("/a"), "/a": health()}
    run(*command(db, site))
    before, texts = results(db), query(db, "SELECT * FROM texts")
    site.pages["/robots.txt"] = Reply(status=503)
    refresh = command(db, site, "--refresh", "-s", "RETRY_TIMES=0")
    assert_refused(run(*refresh), "No seed could be fetched", exit_status=1)
    assert (results(db)["/a"], query(db, "SELECT * FROM texts")) == (before["/a"], texts)
    del site.pages["/robots.txt"]
    assert " 2 unchanged." in run(*refresh).stderr


def test_only_a_crawl_that_exists_is_refreshed(db, site):
    assert_refused(run(*command(db, site, "--refresh")), "no such crawl to refresh")
    assert_refused(run(*command(db, site, "--refresh-pages", "5")), "give refresh too")
    assert_refused(run(*command(db, site, "--refresh", "--refresh-pages", "0")), "1 or more")
    assert not db.exists()
    assert not site.hits


def test_pages_of_the_first_release_are_read_anew_and_changed_only_if_the_site_does_not_deny_it(db, site):
    site.pages = {
        "/etag": conditional(health(), "ETag", '"one"'),
        "/dated": conditional(health(), "Last-Modified", MONDAY),
        "/edited": conditional(health(), "ETag", '"one"'),
        "/silent": health(),
    }
    site.pages["/"] = health(*site.pages)
    crawl(db, site.url(), name="old")
    site.pages["/edited"] = conditional(health(), "ETag", '"two"')
    texts, before = query(db, "SELECT url, text FROM texts"), results(db)
    with closing(sqlite3.connect(db)) as store, store:
        store.execute("UPDATE _pages SET structure = NULL, text = substr(text, 30)")
        store.execute("UPDATE _pages SET text = ? WHERE id = 1", [texts[0]["text"].replace("\n\n", " ")])
    for expected, conditions in (("2 changed, 3 unchanged", 0), ("Refresh: 5 unchanged.", 3)):
        site.hits.clear()
        assert expected in run("crawl", "--name", "old", "--db", db, "--refresh").stderr
        assert sum(name.startswith("If-") for hit in site.hits for name in hit.headers) == conditions
    after = results(db)
    assert {path for path in before if before[path]["changed_at"] != after[path]["changed_at"]} == {
        "/edited",
        "/silent",
    }
    assert [row["url"] for row in query(db, "SELECT url, text FROM texts") if row not in texts] == [
        site.url("/edited")
    ]
