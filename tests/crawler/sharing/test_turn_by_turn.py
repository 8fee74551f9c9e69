"""Workers whose steps are taken by hand, so that each test has the one order of events that matters."""

import time
from contextlib import ExitStack

import pytest
from sqlalchemy import event

from classifier.errors import InputError
from crawler.hosts import outages
from crawler.hosts.health import REFUSALS_TO_PARK
from crawler.messages import Arrival, Pace, Reply
from crawler.options import CrawlOptions
from crawler.run import Run
from tests.support.crawling import gallery, health, query, results

HOME, OTHER = "http://home.test", "http://other.test"
SILENCE = Reply(error="the site did not answer", error_may_pass=True)


def page(markup):
    return Reply(200, {"content-type": "text/html"}, markup.encode())


class Clock:
    """It stands still until a test moves it."""

    def __init__(self):
        self.now = time.time()

    def __call__(self):
        return self.now


class Worker:
    def __init__(self, db, web, asked, clock, options):
        options = {"seeds": (f"{HOME}/",), "topic": ("Health",), "delay": 0, "name": "shared"} | options
        self.run = Run(CrawlOptions(db=str(db), **options), Pace(concurrency=1), clock=clock)
        self.crawl, self._web, self._asked, self._clock = self.run.engine, web, asked, clock

    def take(self):
        """The next request, as soon as there is one. None if the crawl is over."""
        deadline = time.monotonic() + 60
        while not self.crawl.is_over:
            self._clock.now += 1  # So that each turn begins with a look at the other workers.
            if tasks := self.crawl.next_tasks():
                self._asked.append(tasks[0].url)
                return tasks[0]
            assert time.monotonic() < deadline
        return None

    def answer(self, task, reply=None):
        self.crawl.receive([Arrival(task, reply or self._web.get(task.url, Reply(404)), self._clock())])
        self.crawl.commit()

    def step(self, times=1, reply=None):
        for _ in range(times):
            if task := self.take():
                self.answer(task, reply)

    def work_to_the_end(self):
        while not self.crawl.is_over:
            self.step()


@pytest.fixture
def web():
    return {}


@pytest.fixture
def asked():
    return []


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def join(db, web, asked, clock):
    with ExitStack() as runs:

        def join(**options):
            worker = Worker(db, web, asked, clock, options)
            runs.callback(worker.run.finish)
            return worker

        yield join


def after_a_lease_that_finds_nothing(worker, action):
    """It happens before the worker's next transaction, which looks at the leases of the others."""
    connection, steps = worker.run.worker.session.connection, []

    @event.listens_for(connection, "before_cursor_execute")
    def watch(_, __, statement, *___):
        if "next_allowed_at <=" in statement and not steps:
            steps.append("has leased")

    @event.listens_for(connection, "commit")
    def act(_):
        if steps == ["has leased"]:
            steps.append("has acted")
            connection.connection.commit()
            action()


def test_a_reply_to_a_lease_that_was_taken_back_lets_the_crawl_end(db, web, join):
    web |= {f"{HOME}/": page(health("/a")), f"{HOME}/a": page(health())}
    worker = join()
    worker.step(2)
    task = worker.take()
    with worker.run.worker.transaction(time.time) as store:  # As when it looked dead for a moment.
        store.rejoin([], [])
    worker.answer(task)
    assert (worker.crawl.next_tasks(), worker.crawl.is_over) == ([], True)
    assert len(results(db)) == 2


def test_a_worker_does_not_give_up_on_a_long_pause_as_another_finds_more(web, join):
    web |= {
        f"{HOME}/": page(health(f"{OTHER}/", "/a")),
        f"{HOME}/a": page(health("/b")),
        f"{OTHER}/robots.txt": Reply(429, {"retry-after": "90000"}),
    }
    first, second = join(scope="web"), join(scope="web")
    first.step(2)
    tasks = {task.url: (worker, task) for worker in (first, second) if (task := worker.take())}
    idle, task = tasks.pop(f"{OTHER}/robots.txt")
    idle.answer(task)
    busy, task = tasks[f"{HOME}/a"]
    after_a_lease_that_finds_nothing(idle, lambda: busy.answer(task))
    assert ([task.url for task in idle.crawl.next_tasks()], idle.crawl.is_over) == ([f"{HOME}/b"], False)


def test_a_thin_page_keeps_waiting_for_the_budgets_last_probe_when_it_redirects(db, web, join):
    web |= {
        f"{HOME}/": page(gallery("/a")),
        f"{HOME}/a": Reply(301, {"location": "/b"}),
        f"{HOME}/b": page(health()),
    }
    busy, idle = join(max_pages=2), join(max_pages=2)
    busy.step(2)
    probe = busy.take()
    after_a_lease_that_finds_nothing(idle, lambda: busy.answer(probe))
    idle.work_to_the_end()
    assert results(db)["/"]["category"] == "Health"


@pytest.mark.parametrize("earlier_failures", [0, 2])
def test_a_worker_that_has_had_no_answer_yet_waits_out_an_outage(db, web, join, earlier_failures):
    paths = ["/a", "/b", "/c"]
    web |= {f"{HOME}/": page(health(*paths))} | {HOME + path: page(health()) for path in paths}
    first, second = join(), join()
    first.step(2)
    first.step(earlier_failures, SILENCE)
    second.step(8, SILENCE)
    second.work_to_the_end()
    assert [row["status"] for row in results(db).values()] == [200] * 4


@pytest.mark.parametrize("failure", [SILENCE, Reply(503)])
def test_workers_do_not_use_up_a_pages_tries_between_them_in_an_outage(db, web, join, failure):
    web |= {f"{HOME}/": page(health("/a", "/b", "/c", "/d"))}
    web |= {f"{HOME}/{name}": page(health()) for name in "abcd"}
    team = [join() for _ in range(3)]
    team[0].step(3)
    for worker in team[1:]:
        worker.step()
    for worker in team:
        worker.step(reply=failure)
    team[0].work_to_the_end()
    assert [row["status"] for row in results(db).values()] == [200] * 5


def test_an_outage_is_not_hopeless_once_another_worker_has_had_an_answer(web, join, clock):
    web |= {f"{HOME}/": page(health("/a", "/b", "/c"))}
    first, second = join(), join()
    first.step(2)
    first.step(6, SILENCE)
    clock.now += outages.PATIENCE_SECONDS
    second.step(2)
    assert first.take()
    assert first.crawl.obstacle is None


def test_refusals_add_up_across_workers_and_one_that_joins_leaves_the_site_parked(db, web, asked, join):
    paths = [f"/{chr(97 + n)}" for n in range(26)]
    web |= {f"{HOME}/": page(health(*paths))} | {HOME + path: Reply(403) for path in paths}
    team = [join() for _ in range(3)]
    team[0].step(2)
    for turn in range(REFUSALS_TO_PARK):
        team[turn % 3].step()
    team[2].work_to_the_end()
    join().work_to_the_end()
    assert len(asked) == 2 + REFUSALS_TO_PARK
    team[0].run.finish()
    assert team[0].run.summary.parked == (HOME,)
    assert len(query(db, "SELECT * FROM _frontier WHERE held_for = 'parked'")) == 26 - REFUSALS_TO_PARK


def test_a_worker_that_joins_does_not_ask_again_for_a_sitemap_that_failed(web, asked, join):
    web |= {f"{HOME}/": page(health()), f"{HOME}/sitemap.xml": Reply(500)}
    join(sitemaps=True).work_to_the_end()
    join(sitemaps=True).work_to_the_end()
    assert asked.count(f"{HOME}/sitemap.xml") == Pace().tries


def test_a_browser_gets_the_robots_txt_that_another_worker_fetched(web, join, monkeypatch):
    monkeypatch.setattr("crawler.identity.find_browser", lambda: None)
    web[f"{HOME}/robots.txt"] = Reply(200, {}, b"User-agent: *\nCrawl-delay: 0.01")
    first, second = join(render=True), join(render=True)
    first.step()
    assert second.take().robots[:2] == (200, web[f"{HOME}/robots.txt"].body)


@pytest.mark.parametrize("other", [{"seeds": (f"{OTHER}/",)}, {"exclude": ("a",)}, {"delay": 2}])
def test_a_running_crawl_cannot_be_joined_under_other_rules(db, join, other):
    first, stored = join(include=("b",)), "SELECT seeds, options FROM _crawls"
    before = query(db, stored)
    with pytest.raises(InputError, match=f"is running, and this differs in: {next(iter(other))}\\."):
        join(**other)
    assert query(db, stored) == before
    first.run.finish()
    assert join(**other).take()
