"""`crawl --workers`, with real processes."""

import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from itertools import pairwise

import pytest

from crawler.options import CrawlOptions
from crawler.spiders.launch import run_crawl
from tests.support.commands import assert_refused, json_lines, run
from tests.support.crawling import closed_url, crawl, health, query, results
from tests.support.gate import ONE_PATIENT_REQUEST, Gate
from tests.support.postgresql import SECRET
from tests.support.site import Site
from tests.support.waiting import eventually

psutil = pytest.importorskip("psutil")


@pytest.fixture(params=["sqlite", "postgresql"])
def any_db(request, tmp_path):
    return request.getfixturevalue("postgresql_url") if request.param == "postgresql" else tmp_path / "a.db"


@pytest.fixture
def gate(site):
    """It stands before every page of the site but the first."""
    links = [f"/{n}" for n in range(40)]
    with Gate() as gate:
        site.pages = {"/": health(*links)} | {path: gate.before(health(*links)) for path in links}
        yield gate


@contextmanager
def crawling(db, *arguments):
    settings = [f"--set={setting}" for setting in ONE_PATIENT_REQUEST]
    words = ["crawl", "--db", db, "--name", "n", "--topic", "health", "--delay", 0, *settings, *arguments]
    command = [sys.executable, "-m", "skimhound", *map(str, words)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()


def helpers_of(process):
    """On Windows each is behind a venv's launcher."""
    return [child for child in psutil.Process(process.pid).children(recursive=True) if not child.children()]


def has_ended(helper):
    try:
        return helper.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def state(db):
    (row,) = json_lines(run("crawls", "--db", db, "--format", "jsonl").stdout)
    return row["state"], row["stop_reason"]


def test_a_killed_worker_costs_only_its_open_request(any_db, site, gate):
    with crawling(any_db, site.url(), "--workers", 3, "--max-pages", 30) as process:
        gate.wait_for(3)
        victim, survivor = helpers_of(process)
        assert SECRET not in " ".join(survivor.cmdline())
        victim.kill()
        eventually(lambda: has_ended(victim))
        assert state(any_db) == ("running", None)
        gate.open()
        messages = process.communicate(timeout=120)[1]
    assert process.returncode == 0, messages
    (repeated,) = [path for path, count in Counter(site.paths).items() if count > 1]
    assert repeated in gate.held
    assert (len(site.paths), len(results(any_db)), state(any_db)) == (31, 30, ("stopped", "budget"))
    assert (messages.count("A worker has stopped"), messages.count("This run: 30 pages")) == (1, 1)
    assert "Traceback" not in messages and SECRET not in messages
    assert has_ended(survivor)


def test_each_hosts_delay_holds_across_workers(postgresql_url):
    links = [f"/{n}" for n in range(5)]
    with Gate() as gate, Site() as first, Site(host="localhost") as second:
        for site in (first, second):
            site.pages = {"/": gate.before(health(*links))} | {path: health() for path in links}
        with crawling(postgresql_url, first.url(), second.url(), "--workers", 2, "--delay", 0.15) as process:
            gate.wait_for(2)
            gate.open()
            messages = process.communicate(timeout=120)[1]
    assert process.returncode == 0, messages
    for site in (first, second):
        assert sorted(site.paths) == ["/", *links]
        assert min(later.time - hit.time for hit, later in pairwise(site.hits)) >= 0.15


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process on Windows")
def test_ctrl_c_stops_every_worker(db, site, gate):
    with crawling(db, site.url(), "--workers", 2) as process:
        gate.wait_for(2)
        (helper,) = helpers_of(process)
        process.send_signal(signal.SIGINT)
        messages = process.communicate(timeout=120)[1]
    assert has_ended(helper)
    assert messages.count("Resume: skimhound crawl") == 1
    assert "Traceback" not in messages and "A worker has stopped" not in messages
    assert state(db) == ("stopped", "interrupted")
    assert query(db, "SELECT id FROM _frontier WHERE state = 'leased'") == []


def test_no_worker_outlives_a_killed_command(db, site, gate):
    with crawling(db, site.url(), "--workers", 2) as process:
        gate.wait_for(2)
        (helper,) = helpers_of(process)
        process.kill()
        eventually(lambda: has_ended(helper))
        assert "Traceback" not in process.stderr.read()
    assert state(db) == ("stopped", "killed")
    assert "killed" in run("crawls", "--db", db).stdout
    gate.open()
    assert crawl(db, name="n", max_pages=5).pages == 5


def test_progress_counts_the_pages_of_every_worker_and_a_refresh_is_shared(db, site, gate):
    seen = []

    def watch(progress):
        seen.append(progress.pages)
        if len(gate.held) == 2:
            gate.open()

    settings = dict(setting.split("=") for setting in ONE_PATIENT_REQUEST)
    options = CrawlOptions(seeds=(site.url(),), topic=("Health",), name="n", db=str(db), delay=0)
    summary = run_crawl(options, settings, watch, workers=2)
    assert seen == sorted(seen)
    assert seen[-1] == summary.pages == len(site.paths) == 41

    site.hits.clear()
    with Gate() as gate:
        site.pages |= {f"/{n}": gate.before(health()) for n in range(40)}
        report = run_crawl(
            CrawlOptions(name="n", db=str(db), refresh=True), settings, watch, workers=2
        ).refresh
    assert len(site.paths) == len(set(site.paths)) == report.requested > 2
    assert query(db, "SELECT has_ended FROM _refreshes") == [{"has_ended": True}]


def test_a_crawl_that_cannot_start_says_so_once_and_leaves_nothing(tmp_path):
    with crawling(tmp_path / "a.db", closed_url(), "--workers", 2, "-s", "RETRY_TIMES=0") as process:
        messages = process.communicate(timeout=120)[1]
    assert (process.returncode, messages.count("Error: No seed")) == (1, 1), messages
    assert "Traceback" not in messages
    assert list(tmp_path.iterdir()) == []


def test_workers_cannot_share_a_feed(db):
    assert_refused(run("crawl", closed_url(), "--db", db, "--workers", 2, "-s", "FEEDS={}"), "one feed")
