import signal
import subprocess
import sys
import threading

import pytest

from classifier.errors import InputError
from storage.crawls import delete_crawl
from storage.store import open_store
from tests.support.crawling import crawl, health, query, results, sport
from tests.support.gate import ONE_PATIENT_REQUEST, Gate


def start_crawl(db, *arguments):
    command = ["crawl", "--topic", "health", "--delay", "0", "--db", str(db), *arguments]
    return subprocess.Popen(
        [sys.executable, "-m", "skimhound", *command], stderr=subprocess.PIPE, encoding="utf-8"
    )


def chain(site, length, pause_at):
    """Gives an event for when the page `pause_at` is requested, and one that lets it be answered."""
    reached, released = threading.Event(), threading.Event()

    def paused(_):
        reached.set()
        released.wait(60)
        return health(f"/{pause_at + 1}")

    site.pages = {f"/{n}": health(f"/{(n + 1) % length}") for n in range(length)} | {f"/{pause_at}": paused}
    return reached, released


def test_after_a_kill_only_the_request_in_flight_is_repeated(db, site):
    reached, released = chain(site, 6, pause_at=3)
    with start_crawl(db, site.url("/0"), "--name", "n", "--max-pages", "6") as process:
        try:
            assert reached.wait(60)
            assert len(results(db)) == 3
            with open_store(db) as store, pytest.raises(InputError, match="running"):
                delete_crawl(store, "n")
        finally:
            process.kill()
            released.set()
    summary = crawl(db, name="n", topic=(), delay=None)
    assert site.paths == ["/0", "/1", "/2", "/3", "/3", "/4", "/5"]
    assert (summary.pages, summary.new_pages, summary.max_pages) == (6, 3, 6)
    assert [path.name for path in db.parent.iterdir()] == [db.name]


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process on Windows")
def test_ctrl_c_does_not_wait_for_a_slow_site_and_says_how_to_resume(db, site):
    reached, released = chain(site, 4, pause_at=2)
    with start_crawl(db, site.url("/0"), "--name", "n", "-s", "DOWNLOAD_TIMEOUT=100") as process:
        try:
            assert reached.wait(60)
            process.send_signal(signal.SIGINT)
            messages = process.communicate(timeout=30)[1]
        finally:
            process.kill()
            released.set()
    assert "Resume: skimhound crawl --name n --db" in messages
    assert "Traceback" not in messages
    assert query(db, "SELECT stop_reason, pages FROM crawls") == [{"stop_reason": "interrupted", "pages": 2}]
    assert crawl(db, name="n").on_topic == 4


def test_two_workers_share_a_crawl_and_its_budget(db, site):
    links, gate = [f"/{n}" for n in range(60)], Gate()
    site.pages = {"/": health(*links)} | {path: gate.before(health(*links)) for path in links}
    arguments = site.url(), "--max-pages", "40", *(f"--set={setting}" for setting in ONE_PATIENT_REQUEST)
    with start_crawl(db, *arguments) as first, start_crawl(db, *arguments) as second:
        with gate:
            gate.wait_for(2)
        assert (first.wait(120), second.wait(120)) == (0, 0)
    assert len(site.paths) == len(set(site.paths)) == len(results(db)) == 40


def test_seeds_and_topic_identify_a_crawl(db, site):
    site.pages = {"/a": health(), "/b": sport()}
    a, b = site.url("/a"), site.url("/b")
    name = crawl(db, a, b).name
    assert crawl(db, b, a, topic=("HEALTH",)).name == name
    assert len({name, crawl(db, a).name, crawl(db, a, b, topic=("Games",)).name}) == 3
    assert len(query(db, "SELECT * FROM crawls")) == 3


def test_a_named_crawl_takes_more_seeds_but_no_other_topic(db, site):
    site.pages = {"/": health("/b"), "/b": sport("/c"), "/c": health()}
    crawl(db, site.url(), name="n")
    with pytest.raises(InputError, match="another topic"):
        crawl(db, name="n", topic=("Games",))
    crawl(db, site.url("/b"), name="n", topic=())
    assert site.paths == ["/", "/b", "/c"]
    assert [results(db)[path]["depth"] for path in ("/b", "/c")] == [0, 1]


def test_a_seed_that_failed_is_tried_again(db, site):
    site.pages = {"/": health()}
    crawl(db, site.url(), site.url("/late"))
    site.pages["/late"] = health()
    crawl(db, site.url(), site.url("/late"))
    assert results(db)["/late"]["category"] == "Health"
