"""What the user has said of a crawl's pages: marks, and the sample and the answers of an audit."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from sqlalchemy import bindparam, delete, func, insert, select, update

from storage.session import Session, timestamp
from storage.sql import among
from storage.tables import (
    IS_FIND,
    WITH_VERDICTS,
    audit_pages,
    audits,
    fetches,
    frontier,
    marks,
    pages,
    revisions,
    verdicts,
)

AuditAnswer = Literal["wanted", "unwanted", "skip"]


class Mark(NamedTuple):
    is_wanted: bool
    teaches: bool
    marked_at: str


class JudgedPage(NamedTuple):
    url: str
    title: str
    text: str
    relevance: float | None
    is_find: bool


class Audit(NamedTuple):
    number: int
    drawn_at: str
    revision: int | None
    asked: int


class AuditPage(NamedTuple):
    id: int
    was_find: bool
    answer: AuditAnswer | None


def read_marks(session: Session, crawl_id: int) -> dict[int, Mark]:
    found = select(marks.c.id, *marks.c[Mark._fields]).where(marks.c.crawl_id == crawl_id)
    return {page_id: Mark(*rest) for page_id, *rest in session.execute(found)}


def save_marks(session: Session, crawl_id: int, changes: Mapping[int, Mark | None]) -> None:
    """None clears a page's mark."""
    rows = [{"id": key, "crawl_id": crawl_id, **mark._asdict()} for key, mark in changes.items() if mark]
    session.upsert(marks, rows, Mark._fields)
    cleared = [page_id for page_id, mark in changes.items() if mark is None]
    session.execute(delete(marks).where(among(marks.c.id, "ids")), {"ids": cleared})


def has_verdict(session: Session, page_id: int) -> bool:
    return session.execute(select(verdicts.c.id).where(verdicts.c.id == page_id)).first() is not None


def judged_pages(session: Session, ids: Sequence[int]) -> list[JudgedPage]:
    """In the order given."""
    found = (
        select(fetches.c.id, frontier.c.url, pages.c.title, pages.c.text, verdicts.c.relevance, IS_FIND)
        .select_from(WITH_VERDICTS)
        .join(frontier, frontier.c.id == fetches.c.id)
        .join(pages, pages.c.id == fetches.c.id)
        .where(among(fetches.c.id, "ids"))
    )
    by_id = {page_id: JudgedPage(*rest) for page_id, *rest in session.execute(found, {"ids": ids})}
    return [by_id[page_id] for page_id in ids]


def unmarked_pages(session: Session, crawl_id: int) -> dict[int, bool]:
    """Whether each is a find. Copies are left out, as their originals stand for them."""
    found = select(fetches.c.id, IS_FIND).select_from(WITH_VERDICTS).order_by(fetches.c.id)
    is_unmarked = fetches.c.id.not_in(select(marks.c.id))
    own = found.where(fetches.c.crawl_id == crawl_id, fetches.c.duplicate_of_id.is_(None), is_unmarked)
    return dict(session.execute(own).all())


def latest_audit(session: Session, crawl_id: int) -> Audit | None:
    row = session.execute(select(*audits.c[Audit._fields]).where(audits.c.crawl_id == crawl_id)).first()
    return Audit(*row) if row else None


def start_audit(session: Session, crawl_id: int, in_order: Sequence[tuple[int, bool]]) -> None:
    """It replaces the crawl's last audit. Each page comes with whether it is a find."""
    last = latest_audit(session, crawl_id)
    revision = select(func.max(revisions.c.number)).where(revisions.c.crawl_id == crawl_id)
    audit = Audit(last.number + 1 if last else 1, timestamp(), session.execute(revision).scalar(), 0)
    session.upsert(audits, [{"crawl_id": crawl_id, **audit._asdict()}], Audit._fields)
    session.execute(delete(audit_pages).where(audit_pages.c.crawl_id == crawl_id))
    rows = [
        {"id": page_id, "crawl_id": crawl_id, "place": place, "was_find": is_find}
        for place, (page_id, is_find) in enumerate(in_order)
    ]
    if rows:
        session.execute(insert(audit_pages), rows)


def read_audit_pages(session: Session, crawl_id: int) -> list[AuditPage]:
    """In the order in which they are asked."""
    found = select(*audit_pages.c[AuditPage._fields]).where(audit_pages.c.crawl_id == crawl_id)
    return list(map(AuditPage._make, session.execute(found.order_by(audit_pages.c.place))))


def note_asked(session: Session, crawl_id: int, count: int) -> None:
    """The first `count` pages of the audit have been shown."""
    own = update(audits).where(audits.c.crawl_id == crawl_id, audits.c.asked < count)
    session.execute(own.values(asked=count))


def asked_pages(session: Session, crawl_id: int) -> dict[int, AuditAnswer | None]:
    """The pages that the audit has shown, with their answers."""
    asked = select(audits.c.asked).where(audits.c.crawl_id == crawl_id).scalar_subquery()
    found = select(audit_pages.c.id, audit_pages.c.answer).where(audit_pages.c.crawl_id == crawl_id)
    return dict(session.execute(found.where(audit_pages.c.place < asked)).all())


def save_answers(session: Session, answers: Mapping[int, AuditAnswer | None]) -> None:
    if answers:
        rows = [{"page": page_id, "answer": answer} for page_id, answer in answers.items()]
        session.execute(update(audit_pages).where(audit_pages.c.id == bindparam("page")), rows)
