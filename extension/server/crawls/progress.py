"""How far a crawl has come, as its store tells."""

from typing import NamedTuple

from storage.crawls import count_pages, find_crawl, stop_reason
from storage.store import Store
from storage.workers import is_running


class Progress(NamedTuple):
    pages: int = 0
    finds: int = 0
    max_pages: int = 0
    stop_reason: str | None = None
    is_running: bool = False


def read_progress(store: Store, name: str) -> Progress | None:
    with store.session() as session:
        crawl = find_crawl(session, name)
        if crawl is None:
            return None
        # In this order, so that a crawl that has ended comes with its reason and its final counts.
        running, reason = is_running(session, crawl.id), stop_reason(session, crawl.id)
        pages, finds = count_pages(session, name)
        return Progress(pages, finds, crawl.options.get("max_pages", 0), reason, running)
