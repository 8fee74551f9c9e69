"""A transaction that fails at its commit leaves the engine's memory as it was."""

import random
from contextlib import suppress

import pytest
from sqlalchemy import Engine, event

from crawler.messages import Arrival, Pace, Reply
from crawler.options import CrawlOptions
from crawler.run import Run
from tests.support.crawling import gallery, health, query

URLS = [f"http://site.test/{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(40)]
SEED = "http://former.test/"


class CommitError(Exception):
    pass


def linked_pages():
    """The seed redirects to another site, so the scope changes as well as the topic and the ranking."""
    chance, web = random.Random(0), {SEED: Reply(301, {"location": URLS[0]})}
    for number, url in enumerate(URLS):
        links = chance.sample(URLS, 6)
        page = gallery(*links) if number % 7 == 3 else health(*links, menu=URLS[:2])
        web[url] = Reply(200, {"content-type": "text/html"}, page.encode())
    return web


def course_of_a_crawl(db, web, fails):
    """What was requested, told and stored, if each commit fails for which `fails` says so."""
    options = CrawlOptions(seeds=(SEED,), db=str(db), follow="all", max_pages=30, delay=0)
    run, requests, told = Run(options, Pace(), clock=lambda: 1e9), [], []
    engine = run.engine

    def commit(_):
        if fails():
            raise CommitError

    event.listen(Engine, "commit", commit)
    try:
        while not engine.is_over:
            with suppress(CommitError):
                tasks = engine.next_tasks()
                assert engine.in_flight == len(tasks)
                requests += [task.url for task in tasks]
                engine.receive([Arrival(task, web.get(task.url, Reply(404)), 1e9) for task in tasks])
            told += [row["url"] for row in engine.tally.take_results()]
            assert run.progress.pages == len(told)
    finally:
        event.remove(Engine, "commit", commit)
        run.finish()
    rows = query(db, "SELECT url, state, votes, rank FROM _frontier ORDER BY id")
    return requests, told, rows, query(db, "SELECT state FROM _experience")


@pytest.mark.parametrize("seed", range(3))
def test_a_crawl_takes_the_same_course_though_most_of_its_commits_fail(tmp_path, seed):
    web, chance, failures = linked_pages(), random.Random(seed), []

    def fails():
        failures.append(chance.random() < 0.65)
        return failures[-1]

    expected = _, told, _, learnt = course_of_a_crawl(tmp_path / "unbroken.db", web, lambda: False)
    assert (len(told), len(learnt)) == (30, 1)
    assert course_of_a_crawl(tmp_path / "broken.db", web, fails) == expected
    assert sum(failures) > 10
