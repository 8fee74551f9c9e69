"""A crawl's latest refresh: the pages that it visits again, and what came of each."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, insert, select, update

from storage.crawl.changes import RevisitOutcome, Visited
from storage.crawl.frontier import Frontier, is_in
from storage.crawl.rows import FRESH_LIFT, LISTING_LIFT, PENDING, PROBE_LIFT, PROBE_PRIORITY
from storage.session import Session
from storage.sql import among
from storage.tables import IS_FIND, fetches, frontier, hosts, links, pages, refreshes, revisits, verdicts

_IS_FEED = (
    verdicts.c.is_listing & fetches.c.content_type.like("%xml") & fetches.c.content_type.not_like("%html%")
)
_CONCLUDE = update(revisits).where(revisits.c.id == bindparam("row"))


class RefreshReport(NamedTuple):
    """Over all the runs of one refresh."""

    started_at: str
    requested: int
    new: int
    new_finds: int
    changed: int
    unchanged: int
    vanished: int
    missing: int
    failed: int
    unchecked: int


class Refreshes:
    def __init__(self, session: Session, crawl_id: int, rows: Frontier) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._frontier = rows

    def cut_short_at(self) -> float | None:
        """When the latest refresh was last at work, if it has not ended."""
        unended = select(refreshes.c.active_at).where(
            refreshes.c.crawl_id == self._crawl_id, ~refreshes.c.has_ended
        )
        moment: float | None = self._session.execute(unended).scalar()
        return moment

    def visited(self) -> list[Visited]:
        """The one that has waited longest comes first."""
        self._frontier.flush()
        rows, judged = frontier.c, verdicts.c
        found = (
            select(rows.id, rows.is_seed, rows.expanded, rows.wanted, fetches.c.status, fetches.c.vanished_at)
            .add_columns(judged.on_topic, judged.is_listing, IS_FIND, _IS_FEED)
            .join_from(fetches, frontier, rows.id == fetches.c.id)
            .outerjoin(verdicts, judged.id == fetches.c.id)
            .where(fetches.c.crawl_id == self._crawl_id, is_in("done"), rows.same_as_id.is_(None))
            .order_by(fetches.c.fetched_at, fetches.c.id)
        )
        return list(map(Visited._make, self._session.execute(found)))

    def count_linked_finds(self, page_ids: Collection[int]) -> Counter[int]:
        counts = (
            select(links.c.page_id, func.count())
            .join_from(links, frontier, frontier.c.id == links.c.target_id)
            .join(fetches, fetches.c.id == func.coalesce(frontier.c.same_as_id, frontier.c.id))
            .join(verdicts, verdicts.c.id == fetches.c.id)
            .where(among(links.c.page_id, "ids"), IS_FIND)
            .group_by(links.c.page_id)
        )
        return Counter(dict(self._session.execute(counts, {"ids": page_ids}).all()))

    def start(self, lifts: Mapping[int, float], started_at: str, now: float) -> None:
        """`lifts` are the rows to visit again, each with its priority."""
        session, crawl_id = self._session, self._crawl_id
        for table in (refreshes, revisits):
            session.execute(delete(table).where(table.c.crawl_id == crawl_id))
        session.execute(update(hosts).where(hosts.c.crawl_id == crawl_id).values(refreshed=0))
        last_id = session.execute(select(func.max(frontier.c.id))).scalar()
        session.execute(
            insert(refreshes).values(
                crawl_id=crawl_id, started_at=started_at, active_at=now, last_old_id=last_id
            )
        )
        self.add(lifts)

    def add(self, lifts: Mapping[int, float]) -> None:
        due = [
            {"id": key, "crawl_id": self._crawl_id, "lift": lift, "outcome": "due"}
            for key, lift in lifts.items()
        ]
        self._session.insert_new(revisits, due)

    def last_old_id(self) -> int:
        """A refresh that release 0.1 began has none, so all is new to it."""
        latest = select(refreshes.c.last_old_id).where(refreshes.c.crawl_id == self._crawl_id)
        return self._session.execute(latest).scalar() or 0

    def unvisited(self, ids: Collection[int]) -> list[int]:
        """Those that were last requested before this refresh."""
        start = select(refreshes.c.started_at).where(refreshes.c.crawl_id == self._crawl_id).scalar_subquery()
        earlier = select(fetches.c.id).where(among(fetches.c.id, "ids"), fetches.c.fetched_at < start)
        return list(self._session.execute(earlier, {"ids": list(ids)}).scalars())

    def unread_listings(self) -> dict[int, float]:
        """The pages of lists that the latest refresh was to read on to, and had no budget for."""
        left = select(revisits.c.id, revisits.c.lift).where(
            revisits.c.crawl_id == self._crawl_id,
            revisits.c.outcome == "due",
            revisits.c.lift == LISTING_LIFT,
        )
        return dict(self._session.execute(left).all())

    def queue_due(self) -> None:
        due = select(revisits.c.id).where(revisits.c.crawl_id == self._crawl_id, revisits.c.outcome == "due")
        lift = select(revisits.c.lift).where(revisits.c.id == frontier.c.id).scalar_subquery()
        self._frontier.move_all(
            "done", "queued", frontier.c.id.in_(due), due=True, tries=0, redirects=0, lift=lift, priority=lift
        )
        # Pages that an earlier run left waiting get their probes too.
        self._frontier.move_all(
            "queued",
            "queued",
            frontier.c.awaited,
            ~frontier.c.paid,
            ~frontier.c.is_seed,
            lift=PROBE_LIFT,
            priority=PROBE_LIFT + PROBE_PRIORITY,
        )

    def withdraw_due(self) -> None:
        """Outside a refresh, the pages that it has not come to are done like any other."""
        chosen = select(revisits.c.id).where(revisits.c.crawl_id == self._crawl_id)
        self._frontier.move_all("queued", "done", frontier.c.due, frontier.c.id.in_(chosen), due=False)

    def conclude(self, outcomes: Mapping[int, RevisitOutcome]) -> None:
        if outcomes:
            self._session.execute(
                _CONCLUDE, [{"row": key, "outcome": each} for key, each in outcomes.items()]
            )

    def end(self) -> None:
        latest = update(refreshes).where(refreshes.c.crawl_id == self._crawl_id)
        self._session.execute(latest.values(has_ended=True))

    def count_left(self) -> int:
        self._frontier.flush()
        rows = frontier.c
        left = select(func.count()).where(
            rows.crawl_id == self._crawl_id, rows.state.in_(PENDING), rows.priority >= FRESH_LIFT
        )
        return int(self._session.execute(left).scalar_one())

    def report(self) -> RefreshReport:
        session, crawl_id = self._session, self._crawl_id
        latest = select(refreshes.c.started_at, refreshes.c.requested).where(refreshes.c.crawl_id == crawl_id)
        started_at, requested = session.execute(latest).one()
        news = (
            select(func.count(), func.count().filter(IS_FIND))
            .join_from(fetches, pages, pages.c.id == fetches.c.id)
            .join(verdicts, verdicts.c.id == fetches.c.id)
            .outerjoin(revisits, revisits.c.id == fetches.c.id)
            .where(fetches.c.crawl_id == crawl_id, pages.c.changed_at >= started_at)
            .where(func.coalesce(revisits.c.outcome, "asked") == "asked")
        )
        new, new_finds = session.execute(news).one()
        outcomes = select(revisits.c.outcome, func.count()).where(
            revisits.c.crawl_id == crawl_id, pages.c.id == revisits.c.id
        )
        counts = Counter(dict(session.execute(outcomes.group_by(revisits.c.outcome)).all()))
        named = {name: counts[name] for name in ("changed", "unchanged", "vanished", "missing", "failed")}
        unchecked = counts["due"] + counts["refused"]
        return RefreshReport(started_at, requested, new, new_finds, **named, unchecked=unchecked)
