"""The engine on seeded random webs, with replies in any order and in batches of any size.

There is no network and no waiting: the test answers the requests, and moves the clock.
"""

import random
from collections import Counter

import pytest

from crawler.messages import Arrival, Pace, Reply
from crawler.options import CrawlOptions
from crawler.run import Run
from tests.support.crawling import gallery, health, query, sport

HOSTS, PAGES = 3, 48
MOST_ROUNDS = 5000
URLS = [
    f"http://site{n % HOSTS}.test/{f'item/{n}' if n % 2 else chr(97 + n // 26) + chr(97 + n % 26)}"
    for n in range(PAGES)
]


def served(text):
    return Reply(200, {"content-type": "text/html"}, text.encode())


def sitemap(kind, item, urls):
    return served(f"<{kind}>{''.join(f'<{item}><loc>{url}</loc></{item}>' for url in urls)}</{kind}>")


class Web:
    """Articles, thin pages, copies, redirects and errors. Some URLs fail once before they answer."""

    def __init__(self, chance):
        self.chance, self.now = chance, 1e9
        self.replies, self.leads_to, self.flaky = {}, {}, set()
        self.answered = Counter()
        for url in URLS:
            self.rewrite(url)
        self.leads_to[URLS[0]] = URLS[1:7]
        self.replies[URLS[0]] = served(health(*URLS[1:7]))
        for host in range(HOSTS):
            origin = f"http://site{host}.test"
            self.replies[f"{origin}/sitemap.xml"] = sitemap("sitemapindex", "sitemap", [f"{origin}/a.xml"])
            self.replies[f"{origin}/a.xml"] = sitemap("urlset", "url", chance.sample(URLS, 5))

    def rewrite(self, url):
        chance = self.chance
        kind, links = chance.random(), chance.sample(URLS, 4)
        if kind < 0.2:
            reply, links = Reply(301, {"location": links[0]}), links[:1]
        elif kind < 0.27:
            reply, links = Reply(404), []
        elif kind < 0.4 and self.leads_to:
            original = chance.choice(list(self.leads_to))
            reply, links = self.replies[original], self.leads_to[original]
        else:
            reply = served(chance.choice([gallery, sport, health, health])(*links))
        self.replies[url], self.leads_to[url] = reply, links
        if chance.random() < 0.1:
            self.flaky.add(url)

    def answer(self, task):
        if task.url in self.flaky:
            self.flaky.remove(task.url)
            return Reply(self.chance.choice([500, 503]))
        if task.row_id and not task.is_sitemap:
            self.answered[task.url] += 1
        return self.replies.get(task.url, Reply(404))

    def reachable(self):
        found = [URLS[0]]
        for url in found:
            found += [link for link in self.leads_to[url] if link not in found]
        return set(found)

    def crawl(self, db, stop_after=None, seeds=URLS[:1], **options):
        options = {"topic": ("Health",), "scope": "web", "delay": 0} | options
        chance, out = self.chance, []
        pace = Pace(concurrency=chance.choice([2, 8, 32]), concurrency_per_host=chance.choice([1, 4, 16]))
        run = Run(CrawlOptions(seeds=tuple(seeds), db=str(db), **options), pace, clock=lambda: self.now)
        try:
            for _ in range(stop_after or MOST_ROUNDS):
                out += run.engine.next_tasks()
                if run.engine.is_over:
                    break
                if not out:
                    self.now = max(self.now, run.engine.wake_at)
                    continue
                chance.shuffle(out)
                size, self.now = chance.randint(1, len(out)), self.now + 0.01
                batch, out = out[:size], out[size:]
                run.engine.receive([Arrival(task, self.answer(task), self.now) for task in batch])
            assert stop_after or (run.engine.is_over and not out)
        finally:
            run.finish()
        return run


def states(db):
    return {row["state"] for row in query(db, "SELECT DISTINCT state FROM _frontier")}


def assert_each_page_has_a_verdict(db):
    unjudged = "SELECT id FROM _pages WHERE id NOT IN (SELECT id FROM _verdicts WHERE relevance IS NOT NULL)"
    assert query(db, unjudged) == []


@pytest.mark.parametrize("seed", range(4))
def test_every_page_is_fetched_once_and_none_is_lost(db, seed):
    web = Web(random.Random(seed))
    web.crawl(db, follow="all", stop_after=web.chance.randint(2, 12))
    assert web.crawl(db, follow="all").summary.stop_reason == "finished"
    assert web.answered == Counter(web.reachable())
    assert states(db) == {"done"}
    assert_each_page_has_a_verdict(db)


@pytest.mark.parametrize("seed", range(4))
def test_the_budget_is_spent_exactly_and_nothing_is_left_waiting(db, seed):
    web = Web(random.Random(seed))
    for budget in (3, 8, 15):
        summary = web.crawl(db, follow="all", sitemaps=True, max_pages=budget).summary
        assert (summary.stop_reason, len(query(db, "SELECT url FROM results"))) == ("budget", budget)
        assert states(db) <= {"held", "queued", "done"}
        assert_each_page_has_a_verdict(db)
    assert set(web.answered.values()) == {1}


@pytest.mark.parametrize("seed", range(4))
def test_refreshes_and_new_options_on_a_changing_web_leave_nothing_half_done(db, seed):
    chance = random.Random(seed)
    web = Web(chance)
    for is_first in (True, False, False, False, False):
        run = web.crawl(
            db,
            stop_after=chance.choice([None, chance.randint(1, 12)]),
            refresh=not is_first and chance.random() < 0.5,
            follow=chance.choice(["all", "on-topic"]),
            tunnel=chance.choice([0, 1]),
            scope=chance.choice(["web", "web", "site"]),
            exclude=chance.choice([(), ("item/1",)]),
            sitemaps=chance.random() < 0.5,
            max_pages=chance.choice([6, 20, 100]),
            delay=chance.choice([0, 1]),
        )
        assert run.failure is None
        assert "leased" not in states(db)
        for url in chance.sample(URLS[1:], 10):
            web.rewrite(url)
    assert web.crawl(db, max_pages=100).summary.stop_reason == "finished"
    assert states(db) <= {"held", "done"}
    assert_each_page_has_a_verdict(db)
