"""How quickly the results page's routes answer for 100,000 pages, idle and while the crawl runs.

A small real crawl is padded with made-up pages. The peer is reading the whole `results` view with sqlite3.
"""

import random
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from classifier.html.parsing import parse_html
from storage.crawl.pages import pack_page
from tests.support.crawling import health
from tests.support.server import running_server
from tests.support.site import Site

PAGES, HOSTS, WORDS_ON_PAGE, ROUNDS = 100_000, 500, 300, 5
CRAWL = "/v1/crawls/large"


def pad(db):
    rng = random.Random(0)
    words = [f"word{number}" for number in range(30_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    lines = [" ".join(rng.choices(words, cum_weights=weights, k=WORDS_ON_PAGE // 10)) for _ in range(20_000)]
    record = pack_page(parse_html(health(), ""), [])
    ids = range(1_000_000, 1_000_000 + PAGES)
    with closing(sqlite3.connect(db)) as store, store:
        store.executemany(
            "INSERT INTO _hosts (id, crawl_id, name) VALUES (?, 1, ?)",
            ((1000 + n, f"site{n}.test") for n in range(HOSTS)),
        )
        store.executemany(
            """INSERT INTO _frontier (id, crawl_id, url, host_id, state, depth, parent_id)
               VALUES (?, 1, ?, ?, 'done', 1, 1)""",
            ((n, f"http://site{n % HOSTS}.test/{n}", 1000 + n % HOSTS) for n in ids),
        )
        store.execute(
            """INSERT INTO _fetches (id, crawl_id, final_url, status, first_seen_at, fetched_at)
               SELECT id, 1, url, 200, at, at FROM (
                   SELECT id, url, strftime('%Y-%m-%dT%H:%M:%fZ', 1e9 + id * 7919 % 99991, 'unixepoch') AS at
                   FROM _frontier WHERE id >= ?)""",
            (ids[0],),
        )
        store.executemany(
            """INSERT INTO _pages (id, title, content_hash, changed_at, record, text)
               VALUES (?, ?, '', '2001', ?, ?)""",
            ((n, f"Page {n}", record, "\n".join(rng.choices(lines, k=10))) for n in ids),
        )
        store.executemany(
            """INSERT INTO _verdicts (id, category, score, relevance, on_topic, method, lacks_probes, model,
                                      alternatives, terms)
               VALUES (?1, ?2, 0.9, ?3, ?3 > 0.5, 'text', 0, 'built-in', ?4, '["one", "two", "three"]')""",
            ((n, f"Category {n % 24}", rng.random(), '[{"category": "Other", "score": 0.1}]') for n in ids),
        )


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def read_view(db):
    with closing(sqlite3.connect(db)) as store:
        for _ in store.execute("SELECT * FROM results"):
            pass


def report(server, db, seed):
    peer = timed(lambda: read_view(db))
    print(f"  {'peer: the whole results view':32}{peer * 1000:7.0f} ms")
    for label, path in {
        "crawls": "/v1/crawls",
        "overview": f"{CRAWL}/overview",
        "pages": f"{CRAWL}/pages",
        "pages, filtered": f"{CRAWL}/pages?finds=true&site=site7.test&since=2001-01-01",
        "search, rare word": f"{CRAWL}/pages?search=word9000",
        "search, word on every page": f"{CRAWL}/pages?search=word0",
        "why": f"{CRAWL}/why?{urlencode({'url': seed})}",
    }.items():
        seconds = statistics.median(timed(lambda path=path: get(server, path)) for _ in range(ROUNDS))
        print(f"  {label:32}{seconds * 1000:7.0f} ms{seconds / peer:7.2f} of the peer")


def get(server, path):
    answer = server.request("GET", path)
    assert answer.status == 200, answer.body
    return answer.body


def export(server):
    url = f"http://127.0.0.1:{server.port}{CRAWL}/export"
    request = Request(url, headers={"Authorization": f"Bearer {server.token}"})
    with build_opener(ProxyHandler({})).open(request) as reply:
        assert sum(1 for _ in reply) > PAGES


def index(server):
    searches, lookups = [], []
    while not searches or get(server, f"{CRAWL}/pages?search=word9000")["unindexed"]:
        searches.append(timed(lambda: get(server, f"{CRAWL}/pages?search=word9000")))
        lookups.append(timed(lambda: server.classify(health())))
    print(f"While indexing: first search {searches[0]:.2f} s, slowest search {max(searches):.2f} s,")
    print(f"median classification of a tab {statistics.median(lookups) * 1000:.0f} ms")


def main() -> None:
    def page(hit):
        return health(*(f"/{(int(hit.path[1:]) * 3 + step) % 50_000}" for step in (1, 2, 3)))

    with TemporaryDirectory() as home, Site({f"/{n}": page for n in range(50_000)}) as site:
        db, seed = Path(home, "store.db"), site.url("/0")
        crawl = [sys.executable, "-m", "skimhound", "crawl", "--db", db, "--name", "large", "--delay", "0"]
        subprocess.run(
            [*crawl, seed, "--topic", "Health", "--max-pages", "3"], check=True, capture_output=True
        )
        pad(db)
        with running_server(home, "--db", db) as server:
            print(f"The index took {timed(lambda: index(server)):.0f} s")
            print(f"A CSV export of every page took {timed(lambda: export(server)):.1f} s\nIdle")
            report(server, db, seed)
            with subprocess.Popen([*crawl, "--max-pages", "50000"], stderr=subprocess.DEVNULL) as process:
                try:
                    while len(site.hits) < 20 and process.poll() is None:
                        time.sleep(0.1)
                    print("While the crawl runs at full speed")
                    report(server, db, seed)
                    assert process.poll() is None, "the crawl ended too early"
                    print(f"It made {len(site.hits):,} requests meanwhile")
                finally:
                    process.kill()


if __name__ == "__main__":
    main()
