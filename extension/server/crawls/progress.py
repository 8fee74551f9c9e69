"""How far a crawl has come, as its store tells."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from storage.crawls import count_pages, find_crawl, named_crawl, save_options, stop_reason
from storage.queries.overview import finds_beyond, label_of
from storage.store import Store
from storage.workers import is_running

_BEST_FINDS = 3


class Progress(NamedTuple):
    pages: int = 0
    finds: int = 0
    max_pages: int = 0
    stop_reason: str | None = None
    is_running: bool = False
    has_login: bool = False
    updated_at: str | None = None
    label: str | None = None
    new_finds: int = 0
    """Those that the user did not give as seeds."""
    best: Sequence[dict[str, Any]] = ()


def read_progress(store: Store, name: str) -> Progress | None:
    with store.session() as session:
        crawl = find_crawl(session, name)
        if crawl is None:
            return None
        # In this order, so that a crawl that has ended comes with its reason and its final counts.
        running, reason = is_running(session, crawl.id), stop_reason(session, crawl.id)
        with session.snapshot():
            pages, finds = count_pages(session, name)
            new = finds_beyond(session, crawl.id, crawl.options.get("spare_seeds", ()), _BEST_FINDS)
            label = label_of(session, crawl.id, crawl.topic_description, crawl.seeds)
        return Progress(
            pages,
            finds,
            crawl.options.get("max_pages", 0),
            reason,
            running,
            "signed_in_by" in crawl.options,
            crawl.updated_at,
            label,
            *new,
        )


def note_spare_seeds(store: Store, name: str, urls: Sequence[str]) -> None:
    """Unlike the user's own seeds, these are news if they are finds."""
    with store.session() as session, session.transaction():
        crawl = named_crawl(session, name)
        save_options(session, crawl.id, crawl.options | {"spare_seeds": urls})
