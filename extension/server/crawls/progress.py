"""How far a crawl has come, as its store tells."""

from typing import NamedTuple

from storage import workers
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
        is_running = workers.is_running(session, crawl.id)
    pages, finds, stop_reason = rows[0]
    return Progress(pages, finds, crawl.options.get("max_pages", 0), stop_reason, is_running)
