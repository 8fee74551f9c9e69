"""The counts and dates that a report on a crawl gives."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, case, func, select

from storage.session import Session
from storage.sql import constant
from storage.tables import (
    IS_FIND,
    IS_VANISHED_FIND,
    JUDGED,
    fetches,
    frontier,
    in_other_language,
    marks,
    revisions,
    verdicts,
)
from storage.views import MARK


def _outcome(languages: Collection[str]) -> ColumnElement[str]:
    """The first that holds, so that each request is counted once."""
    return case(
        (IS_VANISHED_FIND, constant("vanished")),
        (IS_FIND, constant("find")),
        (marks.c.id.is_not(None), constant("marked_unwanted")),
        (
            verdicts.c.id.is_(None) & (fetches.c.error.is_not(None) | (fetches.c.status >= 400)),
            constant("failed"),
        ),
        (verdicts.c.id.is_(None), constant("not_judged")),
        (fetches.c.duplicate_of_id.is_not(None), constant("duplicate")),
        (verdicts.c.on_topic, constant("listing")),
        (in_other_language(languages), constant("other_language")),
        else_=constant("off_topic"),
    )


def count_outcomes(session: Session, crawl_id: int, languages: Collection[str]) -> dict[str, int]:
    """The requested pages by what came of them, most first."""
    outcomes = (
        select(_outcome(languages).label("outcome"))
        .select_from(JUDGED.outerjoin(marks, marks.c.id == fetches.c.id))
        .where(fetches.c.crawl_id == crawl_id)
        .subquery()
    )
    counted = select(outcomes.c.outcome, func.count()).group_by(outcomes.c.outcome)
    return dict(session.execute(counted.order_by(func.count().desc(), outcomes.c.outcome)).all())


def fetch_dates(session: Session, crawl_id: int) -> tuple[str | None, str | None]:
    """Of the first request and the last."""
    dates = select(func.min(fetches.c.first_seen_at), func.max(fetches.c.fetched_at))
    first, last = session.execute(dates.where(fetches.c.crawl_id == crawl_id)).one()
    return first, last


def models_used(session: Session, crawl_id: int) -> list[str]:
    used = select(verdicts.c.model).distinct().where(verdicts.c.id == fetches.c.id)
    return sorted(session.execute(used.where(fetches.c.crawl_id == crawl_id)).scalars())


def list_revisions(session: Session, crawl_id: int) -> list[dict[str, Any]]:
    found = select(*revisions.c["number", "created_at", "vectors", "pages"])
    rows = session.execute(found.where(revisions.c.crawl_id == crawl_id).order_by(revisions.c.number))
    return [row._asdict() for row in rows]


def list_marks(session: Session, crawl_id: int) -> list[dict[str, Any]]:
    found = select(frontier.c.url, MARK.label("mark"), *marks.c["teaches", "marked_at"]).where(
        marks.c.crawl_id == crawl_id, frontier.c.id == marks.c.id
    )
    return [row._asdict() for row in session.execute(found.order_by(marks.c.marked_at, marks.c.id))]
