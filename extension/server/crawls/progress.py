"""How far a crawl has come, as its store tells."""

from typing import NamedTuple

from storage.crawls import find_crawl
from storage.store import Store


class Progress(NamedTuple):
    pages: int = 0
    finds: int = 0
    max_pages: int = 0
    stop_reason: str | None = None
    is_running: bool = False


def read_progress(store: Store, name: str) -> Progress | None:
    with store.session() as session:
        crawl = find_crawl(session, name)
        rows = session.rows("SELECT pages, finds, stop_reason FROM crawls WHERE name = :name", name=name)
        if crawl is None or not rows:
            return None
        workers = session.rows("SELECT id FROM _workers WHERE crawl_id = :crawl", crawl=crawl.id)
        is_running = any(session.dialect.worker_lives(worker) for (worker,) in workers)
    pages, finds, stop_reason = rows[0]
    return Progress(pages, finds, crawl.options.get("max_pages", 0), stop_reason, is_running)
