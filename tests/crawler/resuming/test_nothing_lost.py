"""Kills, outages, a full disk and a locked store."""

import itertools
import math
import random
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing

import pytest
from sqlalchemy import Engine, event

from classifier.errors import SkimhoundError
from crawler.hosts import outages
from storage.dialects import sqlite
from tests.support.commands import run
from tests.support.crawling import closed_url, crawl, gallery, health, query, results, sport
from tests.support.gate import Gate
from tests.support.site import Reply, Site, redirect
from tests.support.waiting import eventually

CUT_SHORT = Reply("<p>", headers={"Content-Length": 999, "Connection": "close"})
UNAVAILABLE = Reply(status=503)


def tangled_pages(count):
    """Articles on and off the topic, with galleries and redirects, linked at random."""
    chance, paths = random.Random(4), [f"/{chr(97 + n % 26) * (1 + n // 26)}" for n in range(count)]
    pages = {"/": health(*paths[:6]), "/robots.txt": "User-agent: *\nDisallow: /f"}
    for n, path in enumerate(paths):
        if n % 9 == 3:
            pages |= {path: redirect(f"{path}/moved"), f"{path}/moved": health(*chance.sample(paths, 2))}
        else:
            pages[path] = (gallery if n % 9 == 4 else sport if n % 4 == 2 else health)(
                *chance.sample(paths, 3)
            )
    return pages


def verdicts(db):
    return query(db, "SELECT url, final_url, status, category, method, on_topic FROM results ORDER BY url")


def command(db, site):
    return "crawl", site.url(), "--topic", "health", "--delay", "0", "--db", str(db)


class Outage:
    """From the request for `trigger` on, the sites give `failure` to so many requests, whatever the path.

    It is counted, not timed, so that a busy machine cannot sleep through it.
    """

    def __init__(self, sites, trigger, requests, failure, spared=()):
        self.trigger, self.left, self.failure, self.spared = trigger, requests, failure, spared
        self.has_begun = False
        self.asked = set()
        for site in sites:
            pages = {"/robots.txt": ""} | site.pages
            site.pages = {path: self._server(site, page) for path, page in pages.items()}

    def _server(self, site, page):
        def serve(hit):
            self.has_begun |= hit.path == self.trigger
            if not self.has_begun or self.left <= 0 or hit.path in self.spared:
                return page
            self.left -= 1
            self.asked.add(site.url(hit.path))
            return self.failure

        return serve


def kill_at_request(count, arguments, site, pages):
    """That request is held at the server, as are any after it, so the crawl cannot run on meanwhile."""
    numbers, gate = itertools.count(1), Gate()

    def serve(hit):
        page = pages[hit.path]
        return page if next(numbers) < count else gate.before(page)(hit)

    site.pages = dict.fromkeys(pages, serve)
    with gate, subprocess.Popen([sys.executable, "-m", "skimhound", *arguments]) as process:
        try:
            eventually(lambda: gate.held or process.poll() is not None)
            assert process.poll() is None
        finally:
            process.kill()


def test_a_crawl_killed_at_given_requests_ends_with_the_same_pages(db, site, tmp_path):
    pages = site.pages = tangled_pages(45)
    run(*command(tmp_path / "unbroken.db", site))
    expected = Counter(site.paths)
    assert len(expected) > 25
    site.hits.clear()
    counts, in_flight = (2, 7, 4), 4
    for count in counts:
        kill_at_request(count, command(db, site), site, pages)
    site.pages = pages
    assert run(*command(db, site)).exit_code == 0
    assert verdicts(db) == verdicts(tmp_path / "unbroken.db")
    assert (Counter(site.paths) - expected).total() <= len(counts) * in_flight
    assert query(db, "PRAGMA integrity_check") == [{"integrity_check": "ok"}]


@pytest.mark.usefixtures("short_waits")
@pytest.mark.parametrize("failure", [CUT_SHORT, UNAVAILABLE], ids=["network", "503"])
def test_an_outage_of_the_only_host_costs_no_page(db, site, failure, caplog):
    site.pages = {"/": health("/a"), "/a": gallery("/b"), "/b": health("/c"), "/c": health()}
    Outage([site], "/b", 8, failure)
    summary = crawl(db, site.url(), max_pages=4, settings={"RETRY_TIMES": "1"})
    assert (summary.on_topic, summary.errors, summary.stop_reason) == (4, 0, "finished")
    assert "Paused" in caplog.text


@pytest.mark.usefixtures("short_waits")
def test_an_outage_of_every_host_spends_nothing_and_loses_no_new_site(db, site):
    with Site(host="localhost") as second, Site({"/": health()}) as unseen:
        links = [f"/{letter}" for letter in "abcdefgh"]
        site.pages = {"/": health(*links, unseen.url())} | {path: health() for path in links}
        second.pages = {"/": health(*links)} | {path: health() for path in links}
        outage = Outage([site, second, unseen], "/a", 30, CUT_SHORT)
        settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": "1"}
        summary = crawl(db, site.url(), second.url(), scope="web", max_pages=19, settings=settings)
    assert (summary.on_topic, summary.errors) == (19, 0)
    assert len([url for url in outage.asked if not url.endswith("robots.txt")]) <= 3


@pytest.mark.usefixtures("short_waits")
def test_pages_lost_while_only_robots_txt_answers_are_fetched_afterwards(db, site):
    site.pages = {"/": health("/a", "/b", "/c", "/d", "/e", "/f")} | {f"/{x}": health() for x in "abcdef"}
    Outage([site], "/a", 6, UNAVAILABLE, spared=["/robots.txt"])
    summary = crawl(db, site.url(), settings={"RETRY_TIMES": "1"})
    assert (summary.on_topic, summary.errors) == (7, 0)


@pytest.mark.usefixtures("short_waits")
def test_an_outage_that_never_ends_stops_the_run_and_keeps_its_links(db, site, monkeypatch):
    monkeypatch.setattr(outages, "PATIENCE_SECONDS", 0.5)
    site.pages = {"/": health("/a"), "/a": health("/b"), "/b": health()}
    outage = Outage([site], "/a", math.inf, CUT_SHORT)
    messages = run(*command(db, site)).stderr
    assert "No site answers. Paused" in messages
    assert "Stopped: no site has answered for some minutes; 1 link left." in messages
    assert "Resume: skimhound crawl" in messages
    outage.left = 0
    assert "3 pages, 3 finds" in run(*command(db, site)).stderr


@pytest.mark.usefixtures("short_waits")
def test_dead_sites_beside_a_living_one_are_given_up_until_the_next_run(db, site):
    with Site({"/": health("/x"), "/x": health()}, host="localhost") as dying:
        site.pages = {"/": health(closed_url())}
        outage = Outage([dying], "/x", math.inf, UNAVAILABLE)
        summary = crawl(db, site.url(), dying.url(), scope="web")
        assert (summary.stop_reason, summary.held) == ("finished", {"unreachable": 2})
        assert summary.unreachable == ("127.0.0.1", "localhost")
        outage.left = 0
        assert crawl(db, site.url(), dying.url(), scope="web").on_topic == 3


def test_a_locked_store_is_named_and_the_crawl_goes_on_later(db, site, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.2)
    with closing(sqlite3.connect(db, check_same_thread=False)) as intruder:
        site.pages = {"/": health("/a"), "/a": lambda _: intruder.execute("BEGIN IMMEDIATE") and health()}
        with pytest.raises(SkimhoundError, match="locked by another program"):
            crawl(db, site.url())
    site.pages["/a"] = health()
    assert crawl(db, site.url()).on_topic == 2


def test_a_full_disk_is_named_and_the_store_stays_sound(db, site):
    links = [f"/{chr(97 + n) * 300}" for n in range(20)]
    site.pages = {"/": health(*links)} | {path: health() for path in links}
    crawl(db, site.url(), max_pages=1)
    most = query(db, "PRAGMA page_count")[0]["page_count"] + 3

    def with_little_room(connection, _):
        connection.execute(f"PRAGMA max_page_count = {most}")

    event.listen(Engine, "connect", with_little_room)
    try:
        done = run(*command(db, site))
    finally:
        event.remove(Engine, "connect", with_little_room)
    assert done.exit_code == 1
    assert "the disk is full" in done.stderr.splitlines()[-1]
    assert query(db, "PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    assert 1 <= len(results(db)) < 21
    assert crawl(db, site.url()).on_topic == 21
