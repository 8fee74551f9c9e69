"""What a crawl's ranking has learnt, and the queued rows that it ranks anew."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from storage.session import Session


def load_experience(session: Session, crawl_id: int) -> dict[str, Any] | None:
    stored = session.value("SELECT state FROM _experience WHERE crawl_id = :crawl", crawl=crawl_id)
    return json.loads(stored) if stored else None


def save_experience(session: Session, crawl_id: int, state: Mapping[str, Any]) -> None:
    sql = """INSERT INTO _experience (crawl_id, state) VALUES (:crawl, :state)
             ON CONFLICT (crawl_id) DO UPDATE SET state = :state"""
    session.run(sql, crawl=crawl_id, state=json.dumps(state))


def forget_ranks(session: Session, crawl_id: int) -> None:
    session.run("DELETE FROM _experience WHERE crawl_id = :crawl", crawl=crawl_id)


def best_queued_ids(session: Session, crawl_id: int, limit: int) -> Sequence[int]:
    sql = """SELECT id FROM _frontier WHERE state = 'queued' AND host_id IN (
                 SELECT id FROM _hosts WHERE crawl_id = :crawl AND best_priority IS NOT NULL
                 ORDER BY best_priority DESC LIMIT :limit)
             ORDER BY priority DESC LIMIT :limit"""
    return [row[0] for row in session.tuples(sql, crawl=crawl_id, limit=limit)]
