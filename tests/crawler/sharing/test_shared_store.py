"""Workers on one PostgreSQL store: writing side by side, and through the loss of the database."""

import random
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from traceback import extract_stack

import pytest
from sqlalchemy import Engine, event

from classifier.errors import SkimhoundError
from crawler import transactions
from crawler.messages import Arrival, Pace, Reply
from crawler.options import CrawlOptions
from crawler.run import Run
from tests.support.crawling import crawl, gallery, health, query, results
from tests.support.site import Site

HOSTS, PAGES = 4, 160


def address(number):
    return f"http://site{number % HOSTS}.test/{chr(97 + number // 26)}{chr(97 + number % 26)}"


def tangled_web():
    """Pages that link to each other every way, with thin ones and redirects among them."""
    chance, web = random.Random(0), {}
    for number in range(PAGES):
        links = [
            address(other % PAGES) for other in (number + 1, number + 2, *chance.sample(range(PAGES), 12))
        ]
        page = gallery(*links) if number % 7 == 3 else health(*links)
        web[address(number)] = Reply(200, {"content-type": "text/html"}, page.encode())
        if number % 11 == 5:
            web[f"{address(number)}-moved"] = web[address(number)]
            web[address(number)] = Reply(301, {"location": f"{address(number)}-moved"})
    return web


def work(db, web, workers, **options):
    """Each worker is a thread that answers its own requests. Gives the URL, start and end of each."""
    requests, all_joined = [], threading.Barrier(workers)
    options = {"topic": ("Health",), "scope": "web", "follow": "all", "delay": 0} | options

    def worker(_):
        run = Run(CrawlOptions(seeds=(address(0),), db=str(db), **options), Pace(concurrency=4))
        all_joined.wait(60)
        try:
            while not run.engine.is_over:
                tasks, start = run.engine.next_tasks(), time.time()
                time.sleep(2 * options["delay"] if tasks else 0.01)
                requests.extend((task.url, start, time.time()) for task in tasks)
                if tasks:
                    run.engine.receive(
                        [Arrival(task, web.get(task.url, Reply(404)), time.time()) for task in tasks]
                    )
        finally:
            run.finish()
        assert run.failure is None

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(worker, range(workers)))
    return requests


def assert_whole(db, web, requests):
    robots = [f"http://site{host}.test/robots.txt" for host in range(HOSTS)]
    assert Counter(url for url, _, _ in requests) == Counter([*web, *robots])
    rows = query(db, "SELECT * FROM results")
    assert len(rows) == PAGES
    assert all(row["status"] == 200 and row["relevance"] is not None for row in rows)
    assert query(db, "SELECT stop_reason FROM crawls") == [{"stop_reason": "finished"}]


def test_workers_that_meet_on_every_page_fetch_each_once(postgresql_url):
    web = tangled_web()
    assert_whole(postgresql_url, web, work(postgresql_url, web, 4))


def test_the_last_of_the_budget_is_spent_once(postgresql_url):
    for budget in (21, 22, 25):
        work(postgresql_url, tangled_web(), 4, max_pages=budget)
        assert len(query(postgresql_url, "SELECT url FROM results")) == budget


@pytest.mark.parametrize("store", ["db", "postgresql_url"])
def test_a_host_rests_after_a_reply_that_took_longer_than_the_delay(store, request):
    requests = work(request.getfixturevalue(store), tangled_web(), 3, delay=0.04, max_pages=24)
    for host in range(HOSTS):
        times = sorted((start, end) for url, start, end in requests if f"site{host}." in url)
        assert len(times) > 2
        assert all(start >= end + 0.04 for (_, end), (start, _) in pairwise(times))


def test_a_connection_lost_before_or_after_a_commit_loses_and_repeats_nothing(postgresql_url, request):
    chance, losses = random.Random(0), []

    def unlucky_commit(connection):
        if chance.random() < 0.35 and any(f.filename == transactions.__file__ for f in extract_stack()):
            if chance.random() < 0.5:
                connection.connection.commit()
            losses.append(connection)
            connection.exec_driver_sql("SELECT pg_terminate_backend(pg_backend_pid())")

    event.listen(Engine, "commit", unlucky_commit)
    request.addfinalizer(lambda: event.remove(Engine, "commit", unlucky_commit))
    web = tangled_web()
    assert_whole(postgresql_url, web, work(postgresql_url, web, 1, topic=()))
    assert len(losses) > 10


def test_the_database_crashes_under_two_spiders(postgresql_cluster, postgresql_url):
    paths, midway, is_down = [f"/{n}" for n in range(80)], threading.Event(), threading.Event()

    def page(hit):
        if len(site.paths) >= 30:
            midway.set()
            is_down.wait(25)
        return health(*random.Random(hit.path).sample(paths, 10), f"/{(int(hit.path[1:]) + 1) % 80}")

    with Site(dict.fromkeys(paths, page)) as site:
        command = [sys.executable, "-m", "skimhound", "crawl", site.url("/0"), "--topic=Health", "--delay=0"]
        command += ["--follow=all", "--workers=2", f"--db={postgresql_url}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
            try:
                assert midway.wait(120)
                postgresql_cluster.stop("immediate")
                is_down.set()
                said = next(line for line in process.stderr if "database" in line)
                postgresql_cluster.start()
                said += process.communicate(timeout=120)[1]
            finally:
                process.kill()
    assert process.returncode == 0, said
    assert "The database does not answer" in said
    assert sorted(site.paths) == sorted(paths)
    assert {row["category"] for row in results(postgresql_url).values()} == {"Health"}
    assert len(results(postgresql_url)) == len(paths)


def test_an_idle_worker_that_is_back_first_leaves_the_others_their_leases(
    postgresql_cluster, postgresql_url, request
):
    now = [time.time()]
    options = CrawlOptions(seeds=(address(0),), db=postgresql_url, topic=("Health",), delay=0)
    busy, idle = (Run(options, Pace(), clock=lambda: now[0]) for _ in range(2))
    for run in (busy, idle):
        request.addfinalizer(run.finish)
    [robots] = busy.engine.next_tasks()
    busy.engine.receive([Arrival(robots, Reply(404), now[0])])
    assert [task.url for task in busy.engine.next_tasks()] == [address(0)]
    postgresql_cluster.restart()
    for _ in range(3):
        now[0] += 2
        assert idle.engine.next_tasks() == []
    now[0] += 60  # The other has not come back.
    assert [task.url for task in idle.engine.next_tasks() if not task.robots_of] == [address(0)]


def test_a_database_that_stays_away_stops_the_run_and_the_next_goes_on(
    postgresql_cluster, postgresql_url, site, monkeypatch
):
    def stop_the_database(_):
        site.pages["/a"] = health("/b")
        postgresql_cluster.stop()
        return site.pages["/a"]

    monkeypatch.setattr(transactions, "PATIENCE_SECONDS", 0.5)
    site.pages = {"/": health("/a"), "/a": stop_the_database, "/b": health()}
    try:
        with pytest.raises(SkimhoundError, match="cannot be reached"):
            crawl(postgresql_url, site.url())
    finally:
        postgresql_cluster.start()
    assert crawl(postgresql_url, site.url()).on_topic == 3


def test_a_failure_in_mid_crawl_is_told_once(postgresql_url, site):
    def break_the_store(_):
        query(postgresql_url, "ALTER TABLE _verdicts RENAME TO gone")
        return health()

    site.pages = {"/": break_the_store}
    command = [sys.executable, "-m", "skimhound", "crawl", site.url(), "--topic=Health", "--delay=0"]
    done = subprocess.run([*command, f"--db={postgresql_url}"], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr.count("cannot be used")) == (1, 1)
