"""Named crawls: what each was asked to do, and how it ended."""

import json
from dataclasses import dataclass
from typing import Any

from sqlalchemy import inspect

from classifier.errors import InputError
from storage import workers
from storage.search import drop_outdated_texts
from storage.session import Session, timestamp
from storage.store import Store


@dataclass(frozen=True)
class CrawlRecord:
    id: int
    name: str
    seeds: tuple[str, ...]
    options: dict[str, Any]
    topic: dict[str, Any] | None
    topic_description: str


def find_crawl(session: Session, name: str) -> CrawlRecord | None:
    sql = "SELECT id, seeds, options, topic, topic_description FROM _crawls WHERE name = :name"
    for crawl_id, seeds, options, topic, description in session.rows(sql, name=name):
        return CrawlRecord(
            crawl_id,
            name,
            tuple(json.loads(seeds)),
            json.loads(options),
            json.loads(topic or "null"),
            description,
        )
    return None


def start_crawl(session: Session, name: str, seeds: tuple[str, ...], options: dict[str, Any]) -> int:
    """Create the crawl, or mark it as running again. Gives its id."""
    crawl_id: int = session.value(
        """INSERT INTO _crawls (name, seeds, options, topic_description, created_at, updated_at)
           VALUES (:name, :seeds, :options, 'like the seeds', :now, :now)
           ON CONFLICT (name) DO UPDATE SET seeds = :seeds, options = :options, updated_at = :now,
                                            stop_reason = NULL
           RETURNING id""",
        name=name,
        seeds=json.dumps(seeds),
        options=json.dumps(options),
        now=timestamp(),
    )
    return crawl_id


def save_options(session: Session, crawl_id: int, options: dict[str, Any]) -> None:
    sql = "UPDATE _crawls SET options = :options WHERE id = :crawl"
    session.run(sql, options=json.dumps(options), crawl=crawl_id)


def save_topic(session: Session, crawl_id: int, topic: dict[str, Any], description: str) -> None:
    sql = "UPDATE _crawls SET topic = :topic, topic_description = :description WHERE id = :crawl"
    session.run(sql, topic=json.dumps(topic), description=description, crawl=crawl_id)


def stop_crawl(session: Session, crawl_id: int, reason: str) -> None:
    sql = "UPDATE _crawls SET stop_reason = :reason, updated_at = :now WHERE id = :crawl"
    session.run(sql, reason=reason, now=timestamp(), crawl=crawl_id)


def count_crawls(session: Session) -> int:
    return int(session.value("SELECT COUNT(*) FROM _crawls"))


def count_pages(session: Session, name: str) -> tuple[int, int]:
    """A crawl's pages, and its finds."""
    rows = session.tuples("SELECT pages, finds FROM crawls WHERE name = :name", name=name)
    return rows[0] if rows else (0, 0)


def stop_reason(session: Session, crawl_id: int) -> str | None:
    reason: str | None = session.value("SELECT stop_reason FROM _crawls WHERE id = :crawl", crawl=crawl_id)
    return reason


def delete_crawl(store: Store, name: str) -> None:
    """Delete a crawl with all that it stored. One that is missing or running is an InputError."""
    with store.session() as session, session.transaction():
        crawl = find_crawl(session, name)
        if crawl is None:
            raise InputError(f"There is no crawl named {name} in {store.location}.")
        session.lock_crawl(crawl.id)
        if workers.living(session, crawl.id):
            raise InputError(f"The crawl {name} is running. Stop it before you delete it.")
        fetched = "(SELECT id FROM _fetches WHERE crawl_id = :crawl)"
        for rows in (
            f"_links WHERE page_id IN {fetched}",
            f"_probes WHERE page_id IN {fetched}",
            f"_verdicts WHERE id IN {fetched}",
            f"_pages WHERE id IN {fetched}",
            "_menu_links WHERE host_id IN (SELECT id FROM _hosts WHERE crawl_id = :crawl)",
            *(f"{table} WHERE crawl_id = :crawl" for table in _tables_by_crawl(session)),
            "_crawls WHERE id = :crawl",
        ):
            session.run(f"DELETE FROM {rows}", crawl=crawl.id)
        drop_outdated_texts(session)


def _tables_by_crawl(session: Session) -> list[str]:
    """Skimhound's tables that have a `crawl_id`. A user's own tables lack the underscore."""
    schema = inspect(session.connection)
    return [
        session.connection.dialect.identifier_preparer.quote(table)
        for table in schema.get_table_names()
        if table.startswith("_") and any(column["name"] == "crawl_id" for column in schema.get_columns(table))
    ]
