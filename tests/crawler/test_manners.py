"""Being a good guest: pauses, fair shares, parking and the user's own limits."""

import shlex
import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler import messages
from crawler.hosts.backoff import retry_after
from crawler.hosts.health import REFUSALS_TO_PARK
from tests.support.commands import assert_refused, run
from tests.support.crawling import crawl, gallery, health, results, sport
from tests.support.site import Reply, Site, html, redirect

CHALLENGE = html("Just a moment...", "Checking your browser. Enable JavaScript and cookies to continue.")


def in_turn(*replies):
    remaining = iter(replies)
    return lambda _: next(remaining)


def named(count, prefix="/"):
    return [f"{prefix}{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(count)]


def printed_command(result, label):
    (line,) = (line for line in result.stderr.splitlines() if line.startswith(label))
    return shlex.split(line.partition("skimhound ")[2])


@pytest.mark.usefixtures("short_waits")
def test_retry_after_and_back_off_hold_for_the_whole_host(db, site):
    def until_a_date(_):
        site.pages["/"] = in_turn(Reply(status=429, headers={"Retry-After": "1"}), health("/a", "/b"))
        return Reply(status=503, headers={"Retry-After": formatdate(time.time() + 2, usegmt=True)})

    site.pages = {"/": until_a_date, "/a": in_turn(Reply(status=429), health()), "/b": health()}
    assert crawl(db, site.url(), max_pages=3).finds == 3
    assert site.paths == ["/", "/", "/", "/a", "/a", "/b"]
    gaps = [b.time - a.time for a, b in pairwise(site.hits) if a.path != "/robots.txt"]
    assert [gaps[0] >= 0.9, gaps[1] >= 1, gaps[3] >= 0.1] == [True] * 3


def test_a_wait_of_hours_ends_the_run_and_holds_for_the_next(db, site):
    site.pages = {"/": health("/a"), "/a": Reply(status=429, headers={"Retry-After": "86400"})}
    for _ in range(2):
        summary = crawl(db, site.url())
        assert (summary.stop_reason, summary.queued, len(site.hits)) == ("unavailable", 1, 3)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": " 120 "}, 120),
        ({"retry-after": "Thu, 01 Jan 1970 00:02:00 GMT"}, 20),
        ({"retry-after": "Thu Jan  1 00:02:00 1970", "date": "Thu, 01 Jan 1970 00:01:00 GMT"}, 60),
        ({"retry-after": "Thu, 01 Jan 1970 00:01:00 GMT"}, 0),
        ({"retry-after": "-5"}, 0),
    ],
)
def test_retry_after_is_read(headers, seconds):
    assert retry_after(messages.Reply(503, headers), now=100) == seconds


@given(st.text("0123456789².-e ") | st.builds("{} Jan {} {}:00 +{}".format, *[st.integers(0)] * 4))
def test_any_retry_after_gives_a_pause(value):
    assert 0 <= retry_after(messages.Reply(429, {"retry-after": value}), now=100) <= 7 * 24 * 3600


def test_scope_holds_through_base_and_look_alike_hosts(db, site):
    with Site() as other:
        disguised = f"http://127.0.0.1:{site.port}@localhost:{other.port}/"
        site.pages = {
            "/": health("/based", disguised, f"//localhost:{other.port}/x", "/out"),
            "/based": f'<base href="{other.url()}">' + health("page"),
            "/out": redirect(disguised + "y"),
        }
        crawl(db, site.url())
        assert (sorted(site.paths), other.hits) == (["/", "/based", "/out"], [])


def test_a_large_host_with_better_links_leaves_room_for_a_small_one(db, site):
    large = [(path, "disease symptoms and treatment") for path in named(40)]
    site.pages = {"/": Reply(health(*large), delay=0.2)} | {path: health() for path, _ in large}
    with Site({"/": sport(*((path, "match") for path in named(4)))}, host="localhost") as small:
        crawl(db, site.url(), small.url(), max_pages=20, settings={"CONCURRENT_REQUESTS": "1"})
    assert (len(site.paths), len(small.paths)) == (15, 5)


def test_a_slow_host_does_not_take_every_connection(db, site):
    slow = [(path, "disease symptoms and treatment") for path in named(8)]
    is_busy, quick_is_done, waits = threading.Event(), threading.Event(), []

    def slow_page(_):
        is_busy.set()
        waits.append(quick_is_done.wait(20))
        return sport()

    def quick_page(_):
        if len(quick.paths) == 13:
            quick_is_done.set()
        return is_busy.wait(20) and sport(*named(12))

    site.pages = {"/": health(*slow)} | {path: slow_page for path, _ in slow}
    with Site(dict.fromkeys(["/", *named(12)], quick_page), host="localhost") as quick:
        crawl(db, site.url(), quick.url(), settings={"CONCURRENT_REQUESTS": "4"})
    assert (len(quick.paths), waits) == (13, [True] * 8)


@pytest.mark.parametrize("refusal", [Reply(status=403), Reply(CHALLENGE)], ids=["403", "challenge"])
def test_a_site_that_keeps_refusing_is_parked_and_named(db, site, refusal):
    site.pages = {"/": health(*named(20))} | dict.fromkeys(named(20), refusal)
    with Site({"/": health("/a"), "/a": health()}) as other:
        done = run("crawl", site.url(), other.url(), "--topic", "health", "--delay", "0", "--db", db)
    assert f"again and again: {site.origin}." in done.stderr
    assert other.paths == ["/", "/a"]
    asked = len(site.paths)
    assert REFUSALS_TO_PARK < asked <= REFUSALS_TO_PARK + 4
    again = printed_command(done, "Try those")
    run(*again)
    assert len(site.paths) == asked + 1
    site.pages |= {path: sport() for path in named(20)}
    assert "Parked" not in run(*again).stderr
    assert sorted(site.paths) == ["/", *named(20)]


def test_patterns_hold_for_links_redirects_and_probes_and_can_change(db, site):
    site.pages = {
        "/": health("/in/a", "/in/tag/x", "/in/moved", "/in/gallery", "/out", "/in/caf%C3%A9"),
        "/in/moved": redirect("/in/tag/y"),
        "/in/gallery": gallery("/in/tag/z", "/in/a"),
    } | {path: health() for path in ("/in/a", "/in/tag/x", "/in/tag/y", "/out")}
    assert crawl(db, site.url(), include=("/in/",), exclude=("/tag/", "café")).held == {"excluded": 5}
    assert sorted(site.paths) == ["/", "/in/a", "/in/gallery", "/in/moved"]
    site.hits.clear()
    crawl(db, site.url(), exclude=("z$", "caf%C3"))
    assert sorted(site.paths) == ["/in/tag/x", "/in/tag/y", "/out"]


def test_a_bad_pattern_is_refused(db, site):
    assert_refused(run("crawl", site.url(), "--exclude", "*.php", "--db", db), "not a regular expression")


def test_the_limit_of_a_host_covers_probes(db, site):
    site.pages = {"/": gallery(*named(6))} | {path: health() for path in named(6)}
    summary = crawl(db, site.url(), max_pages_per_host=3)
    assert (len(site.paths), summary.held, summary.stop_reason) == (3, {"host-limit": 4}, "finished")
    assert results(db)["/"]["category"] == "Health"


def test_a_longer_tunnel_plans_the_frontier_again(db, site):
    site.pages = {"/": health("/a"), "/a": sport("/b"), "/b": health()}
    crawl(db, site.url())
    crawl(db, site.url(), tunnel=1)
    assert site.paths == ["/", "/a", "/b"]


def test_the_summary_counts_what_was_held_and_each_wider_command_finds_more(db, site):
    with Site({"/": health()}) as other, Site({"/": redirect(site.url())}) as old:
        copy = health()
        site.pages = {
            "/robots.txt": "User-agent: *\nDisallow: /no",
            "/": health("/a", "/sport", "/no", "/skip", "/copy", "/twin", other.url()),
            "/a": health("/deep"),
            "/sport": sport("/behind"),
        } | {"/deep": health(), "/behind": health(), "/skip": health(), "/copy": copy, "/twin": copy}
        limits = "--max-depth", 1, "--exclude", "skip", "--max-pages", 5, "--max-pages-per-host", 4
        done = run("crawl", old.url(), "--topic", "health", "--delay", 0, "--db", db, *limits)
        assert f"redirects to {site.origin}, which is now in scope" in done.stderr
        assert (
            "1 out of scope, 1 only on off-topic pages, 1 forbidden by robots.txt, 1 beyond the depth limit, "
            "1 by --include or --exclude, 1 by --max-pages-per-host."
        ) in done.stderr
        while "Go wider" in done.stderr:
            before = len(results(db)) + len(other.paths)
            done = run(*printed_command(done, "Go wider"))
            assert len(results(db)) + len(other.paths) > before, done.stderr
    assert sorted(site.paths) == sorted(site.pages.keys() - {"/robots.txt"})
    assert "9 pages, 7 finds" in done.stderr
