"""Named crawls: what each was asked to do, and how it ended."""

import json
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, func, select, update

from classifier.errors import InputError
from storage import workers
from storage.search import drop_outdated_texts
from storage.session import Session, timestamp
from storage.store import Store
from storage.tables import crawls, fetches, hosts, links, menu_links, metadata, pages, probes, verdicts
from storage.views import CRAWLS


@dataclass(frozen=True)
class CrawlRecord:
    id: int
    name: str
    seeds: tuple[str, ...]
    options: dict[str, Any]
    topic: dict[str, Any] | None
    topic_description: str
    updated_at: str


def find_crawl(session: Session, name: str) -> CrawlRecord | None:
    row = session.execute(select(crawls).where(crawls.c.name == name)).first()
    if row is None:
        return None
    seeds, options, topic = map(json.loads, (row.seeds, row.options, row.topic or "null"))
    return CrawlRecord(row.id, name, tuple(seeds), options, topic, row.topic_description, row.updated_at)


def named_crawl(session: Session, name: str) -> CrawlRecord:
    """As `find_crawl`, but one that is missing is an InputError."""
    crawl = find_crawl(session, name)
    if crawl is None:
        raise InputError(f"There is no crawl named {name}.")
    return crawl


def start_crawl(session: Session, name: str, seeds: tuple[str, ...], options: dict[str, Any]) -> int:
    """Create the crawl, or mark it as running again. Gives its id."""
    now = timestamp()
    run = {"seeds": json.dumps(seeds), "options": json.dumps(options), "updated_at": now, "stop_reason": None}
    session.insert_new(
        crawls, [{"name": name, "topic_description": "like the seeds", "created_at": now, **run}]
    )
    crawl_id: int = session.execute(select(crawls.c.id).where(crawls.c.name == name)).scalar_one()
    _change(session, crawl_id, **run)
    return crawl_id


def save_options(session: Session, crawl_id: int, options: dict[str, Any]) -> None:
    _change(session, crawl_id, options=json.dumps(options))


def save_topic(session: Session, crawl_id: int, topic: dict[str, Any], description: str) -> None:
    _change(session, crawl_id, topic=json.dumps(topic), topic_description=description)


def stop_crawl(session: Session, crawl_id: int, reason: str) -> None:
    _change(session, crawl_id, stop_reason=reason, updated_at=timestamp())


def count_crawls(session: Session) -> int:
    return int(session.execute(select(func.count()).select_from(crawls)).scalar_one())


def count_pages(session: Session, name: str) -> tuple[int, int]:
    """A crawl's pages, and its finds."""
    counts = select(*CRAWLS.selected_columns["pages", "finds"]).select_from(crawls)
    row = session.execute(counts.where(crawls.c.name == name)).first()
    return (row.pages, row.finds) if row else (0, 0)


def stop_reason(session: Session, crawl_id: int) -> str | None:
    return session.execute(select(crawls.c.stop_reason).where(crawls.c.id == crawl_id)).scalar()


def delete_crawl(store: Store, name: str) -> None:
    """Delete a crawl with all that it stored. One that is missing or running is an InputError."""
    with store.session() as session, session.transaction():
        crawl = named_crawl(session, name)
        session.lock_crawl(crawl.id)
        if workers.living(session, crawl.id):
            raise InputError(f"The crawl {name} is running. Stop it before you delete it.")
        fetched = select(fetches.c.id).where(fetches.c.crawl_id == crawl.id)
        own_hosts = select(hosts.c.id).where(hosts.c.crawl_id == crawl.id)
        for key in (links.c.page_id, probes.c.page_id, verdicts.c.id, pages.c.id):
            session.execute(delete(key.table).where(key.in_(fetched)))
        session.execute(delete(menu_links).where(menu_links.c.host_id.in_(own_hosts)))
        for table in metadata.tables.values():
            if "crawl_id" in table.c:
                session.execute(delete(table).where(table.c.crawl_id == crawl.id))
        session.execute(delete(crawls).where(crawls.c.id == crawl.id))
        drop_outdated_texts(session)


def _change(session: Session, crawl_id: int, **values: Any) -> None:
    session.execute(update(crawls).where(crawls.c.id == crawl_id).values(values))
