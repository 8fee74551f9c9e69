"""Revises a crawl's topic, and judges its stored pages again. So far a mark wins only for its own page."""

from collections.abc import Callable, Collection
from typing import NamedTuple, Self

from sqlalchemy import func, insert, select, update

from classifier.errors import InputError
from storage.crawl.totals import Totals
from storage.crawls import find_crawl
from storage.marks import read_marks, unmarked_pages
from storage.session import Session, timestamp
from storage.store import Store
from storage.tables import fetches, revisions, verdicts


class Revised(NamedTuple):
    number: int
    finds: int
    gained: list[str]
    """The URLs that have become finds."""
    lost: list[str]
    queued: int


class Reviser:
    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        with store.session() as session:
            crawl = find_crawl(session, name)
        if crawl is None:
            raise InputError(f"There is no crawl named {name} in {store.location}.")
        self._crawl_id = crawl.id
        self._is_own = verdicts.c.id.in_(select(fetches.c.id).where(fetches.c.crawl_id == crawl.id))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def revise(self, write: Callable[[Session, int], None] | None = None) -> Revised:
        """One transaction, which calls `write` first. The crawl may be running.

        If no mark that teaches has changed, no other page should move: an audit's answers come this way too.
        """
        with self._store.session() as session, session.transaction(self._crawl_id):
            totals = Totals(session, self._crawl_id)
            before = totals.judged()  # Before `write`, as a mark counts for its own page at once.
            if write:
                write(session, self._crawl_id)
            self._judge(session)
            pairs = list(zip(before.values(), totals.judged().values(), strict=True))
            last = select(func.max(revisions.c.number)).where(revisions.c.crawl_id == self._crawl_id)
            number = (session.execute(last).scalar() or 0) + 1
            made = {"created_at": timestamp(), "vectors": "", "pages": len(pairs), "state": "{}"}
            session.execute(insert(revisions).values(crawl_id=self._crawl_id, number=number, **made))
            return Revised(
                number,
                finds=sum(new.is_find for _, new in pairs),
                gained=[new.url for old, new in pairs if new.is_find and not old.is_find],
                lost=[new.url for old, new in pairs if old.is_find and not new.is_find],
                queued=totals.unfetched()["queued"],
            )

    def most_instructive(self, count: int, skip: Collection[int] = ()) -> list[int]:
        """The ids of the unmarked pages whose marks would teach most."""
        nearest = select(verdicts.c.id).where(self._is_own)
        nearest = nearest.order_by(func.abs(verdicts.c.relevance - 0.5), verdicts.c.id)
        with self._store.session() as session:
            unmarked = unmarked_pages(session, self._crawl_id).keys() - set(skip)
            return [key for key in session.execute(nearest).scalars() if key in unmarked][:count]

    def _judge(self, session: Session) -> None:
        marks = read_marks(session, self._crawl_id)
        judged = select(*verdicts.c["id", "on_topic", "was_on_topic"]).where(self._is_own)
        for page_id, on_topic, was_on_topic in session.execute(judged).all():
            first = on_topic if was_on_topic is None else was_on_topic
            if (now := marks[page_id].is_wanted if page_id in marks else first) != on_topic:
                moved = update(verdicts).where(verdicts.c.id == page_id)
                session.execute(moved.values(on_topic=now, was_on_topic=first))
