"""What real pages cost a worker and a PostgreSQL store. The replies come from the corpus, not the network."""

import argparse
import sys
import time

import psutil
from sqlalchemy import func, select, table, text

from benchmarks.corpora import read_rows
from classifier.urls import normalize_url
from crawler.messages import Arrival, Pace, Reply
from crawler.options import CrawlOptions
from crawler.run import Run
from storage.crawls import count_crawls
from storage.session import Session
from storage.sql import constant
from storage.store import open_store

_TABLES = {
    "URLs": ("_frontier", "_hosts"),
    "links": ("_links", "_menu_links"),
    "pages": ("_pages", "_fetches", "_verdicts", "_text_keys", "_patterns", "_unindexed"),
}
_LOGGED = text("SELECT pg_current_wal_lsn() - '0/0'")
_BACKENDS = "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"


def counters(session: Session) -> tuple[float, ...]:
    """The CPU-seconds of this process and of the server's, and the bytes that the server has logged."""
    server = sum(sum(psutil.Process(pid).cpu_times()[:2]) for (pid,) in session.execute(text(_BACKENDS)))
    return time.process_time(), server, float(session.execute(_LOGGED).scalar())


def crawl(db: str, pages: dict[str, bytes], session: Session) -> list[float]:
    """Every page is a seed, and every link is followed as far as the queue. Gives the counters of a page."""
    options = CrawlOptions(
        seeds=tuple(pages), about="health", scope="web", follow="all", max_pages=len(pages), delay=0, db=db
    )
    run, start = Run(options, Pace(concurrency=4)), counters(session)
    run.engine.tally.keeps_results = False
    while not run.engine.is_over:
        arrivals = []
        for task in run.engine.next_tasks():
            reply = (
                Reply(404) if task.robots_of else Reply(200, {"content-type": "text/html"}, pages[task.url])
            )
            arrivals.append(Arrival(task, reply, time.time()))
        run.engine.receive(arrivals)
    end = counters(session)
    run.finish()
    return [(after - before) / len(pages) for before, after in zip(start, end, strict=True)]


def report_disk(session: Session, pages: int) -> None:
    for name, tables in _TABLES.items():
        size = sum(
            session.execute(select(func.pg_total_relation_size(constant(own)))).scalar() for own in tables
        )
        rows = sum(
            session.execute(select(func.count()).select_from(table(own))).scalar()
            for own in tables[: 1 + (name == "links")]
        )
        print(f"Disk for {name}: {rows / pages:,.0f} a page, of {size / rows:,.0f} bytes each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", metavar="URL", help="an empty database, on an idle server on this machine")
    db = parser.parse_args().db
    pages = {normalize_url(row["url"]): row["html"].encode() for row in read_rows("modern")}
    count = len(pages)
    with open_store(db, create=True) as store, store.session() as session:
        if count_crawls(session):
            sys.exit("The database already holds a crawl.")
        worker, server, logged = crawl(db, pages, session)
        print(f"{count} pages of {sum(map(len, pages.values())) / count / 1000:,.0f} kB")
        print(f"Worker: {1000 * worker:.1f} CPU-ms a page")
        print(f"Server: {1000 * server:.1f} CPU-ms and {logged / 1000:,.0f} kB of log a page")
        report_disk(session, count)


if __name__ == "__main__":
    main()
