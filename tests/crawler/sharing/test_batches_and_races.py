"""Replies that meet in one batch, and workers that meet between two statements."""

from sqlalchemy import Engine, event

from crawler.messages import Arrival, Pace, Reply
from crawler.options import CrawlOptions
from crawler.policy.sitemaps import MAX_SITEMAPS_PER_SITE
from crawler.run import Run
from tests.support.crawling import gallery, health, query
from tests.support.waiting import eventually

ORIGIN = "http://site.test"


def served(text):
    return Reply(200, {"content-type": "text/html"}, text.encode())


def start(db, seeds, clock=lambda: 1e9, pace=None, **options):
    return Run(CrawlOptions(seeds=tuple(seeds), db=str(db), delay=0, **options), pace or Pace(), clock=clock)


def answer(run, tasks, web, now=1e9):
    run.engine.receive([Arrival(task, web.get(task.url, Reply(404)), now) for task in tasks])
    run.engine.commit()


def finish(run, web):
    try:
        while not run.engine.is_over:
            answer(run, run.engine.next_tasks(), web)
    finally:
        run.finish()
    return run.summary


def test_a_probe_answers_while_five_thousand_seeds_wait_for_the_topic(db):
    seeds = [f"{ORIGIN}/{n}" for n in range(5000)]
    web = {seeds[0]: served(gallery("/probe")), f"{ORIGIN}/probe": served(health())}
    run = start(db, seeds, pace=Pace(concurrency_per_host=50), max_pages=6000)
    assert finish(run, web).pages == 5001


def test_indexes_that_are_stored_together_share_their_sites_limit(db):
    def index(name):
        entries = "".join(f"<sitemap><loc>{ORIGIN}/{name}{n}.xml</loc></sitemap>" for n in range(60))
        return served(f"<sitemapindex>{entries}</sitemapindex>")

    web = {f"{ORIGIN}/{name}.xml": index(name) for name in "abcd"}
    web |= {f"{ORIGIN}/robots.txt": served("".join(f"Sitemap: {url}\n" for url in web))}
    web |= {f"{ORIGIN}/": served(health())}
    finish(start(db, [f"{ORIGIN}/"], topic=("Health",), sitemaps=True), web)
    assert len(query(db, "SELECT id FROM _sitemaps WHERE level > 0")) == MAX_SITEMAPS_PER_SITE


def test_a_row_that_another_worker_defers_during_a_requeue_is_not_lost(postgresql_url):
    now, pages = [1e9], ["http://one.test/", "http://two.test/"]
    web = {f"{ORIGIN}/": served(health(*pages))}
    options = {"topic": ("Health",), "scope": "web", "clock": lambda: now[0], "pace": Pace(concurrency=1)}
    first, second = runs = [start(postgresql_url, list(web), **options) for _ in range(2)]

    def lease_a_page(run):
        tasks = run.engine.next_tasks()
        if tasks and tasks[0].url in pages:
            return tasks
        return answer(run, tasks, web)

    mine, theirs = (eventually(lambda run=run: lease_a_page(run)) for run in runs)
    failures = dict.fromkeys(pages, Reply(500))
    answer(first, mine, failures)
    now[0] += 0.6

    def meanwhile(connection, cursor, statement, *_):
        if theirs and statement.startswith("UPDATE _frontier") and "retry_at <=" in statement:
            answer(second, [theirs.pop()], failures)

    event.listen(Engine, "before_cursor_execute", meanwhile)
    try:
        tasks = first.engine.next_tasks()
    finally:
        event.remove(Engine, "before_cursor_execute", meanwhile)
    assert not theirs
    web |= {url: served(health()) for url in pages}
    answer(first, tasks, web)
    second.finish()
    summary = finish(first, web)
    assert (summary.stop_reason, summary.on_topic) == ("finished", 3)
