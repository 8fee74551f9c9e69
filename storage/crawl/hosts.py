"""A crawl's hosts: when each may be asked, how good its best URL is, and what its origins have said.

Choosing hosts first, and then URLs within them, keeps a lease cheap however large the frontier grows.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Double,
    Select,
    Text,
    bindparam,
    case,
    delete,
    func,
    null,
    select,
    update,
)

from classifier.urls import host_of
from storage.crawl.cache import CacheDraft
from storage.crawl.changes import Changes, HostChange, StoredRobots
from storage.session import Session
from storage.sql import among, constant
from storage.tables import fetches, frontier, hosts, refusals, robots

_CRAWL = bindparam("crawl", type_=BigInteger)
_BEST_PRIORITY = (
    select(func.max(frontier.c.priority))
    .where(frontier.c.host_id == hosts.c.id, frontier.c.state == constant("queued"))
    .scalar_subquery()
)
_UNTIL, _WORKER = bindparam("until", type_=Double), bindparam("worker", type_=Text)
_LATER_REST = case((hosts.c.next_allowed_at > _UNTIL, hosts.c.next_allowed_at), else_=_UNTIL)
_CHANGE = (
    update(hosts)
    .where(hosts.c.id == bindparam("host"))
    .values(
        best_priority=_BEST_PRIORITY,
        next_allowed_at=case((bindparam("cuts_short", type_=Boolean), _UNTIL), else_=_LATER_REST),
        requested=hosts.c.requested + bindparam("crawl_pages"),
        refreshed=hosts.c.refreshed + bindparam("refresh_pages"),
        worker_id=case(
            (bindparam("holds", type_=Boolean), _WORKER),
            (bindparam("lets_go", type_=Boolean) & (hosts.c.worker_id == _WORKER), null()),
            else_=hosts.c.worker_id,
        ),
    )
)
_LOCK = (
    select(hosts.c.id).where(among(hosts.c.id, "ids")).order_by(hosts.c.id).with_for_update(key_share=True)
)
_IDS = select(hosts.c.name, hosts.c.id).where(hosts.c.crawl_id == _CRAWL, among(hosts.c.name, "names"))
_HAS_WORK = (
    hosts.c.crawl_id == _CRAWL,
    hosts.c.best_priority.is_not(None),
    hosts.c.worker_id.is_(None),
    ~among(hosts.c.id, "busy"),
)
_FLOOR = bindparam("floor", type_=Double)
_NEXT_READY_AT = select(func.min(hosts.c.next_allowed_at)).where(*_HAS_WORK, hosts.c.best_priority >= _FLOOR)
_ROBOTS = select(robots.c.origin, robots.c.status, robots.c.body, robots.c.expires_at).where(
    robots.c.crawl_id == _CRAWL, among(robots.c.origin, "origins")
)


def _ready(share: str, *, least_served: bool) -> Select[int, int]:
    # The sum keeps the planner from taking the other index, and sorting every host.
    priority = hosts.c.best_priority + constant(0) if least_served else hosts.c.best_priority
    best = hosts.c.best_priority.desc()
    return (
        select(hosts.c.id, hosts.c[share])
        .where(*_HAS_WORK, hosts.c.next_allowed_at <= bindparam("now"), priority >= _FLOOR)
        .order_by(*((hosts.c[share], best) if least_served else (best, hosts.c.next_allowed_at)))
        .limit(bindparam("most"))
        .with_for_update(key_share=True, skip_locked=True)
    )


_READY = {
    (share, least_served): _ready(share, least_served=least_served)
    for share in ("requested", "refreshed")
    for least_served in (False, True)
}


class Readiness(NamedTuple):
    """A host is ready if it has rested, is not busy, and has a URL whose priority reaches the floor."""

    now: float
    floor: float
    busy: Collection[int]


class Hosts:
    """Changes gather here, and are written before a host is read or the transaction ends."""

    def __init__(self, session: Session, crawl_id: int, worker_id: str, ids: CacheDraft[str]) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._worker_id = worker_id
        self._ids = ids
        self._unwritten: dict[int, HostChange] = {}
        self.is_refresh = False

    @property
    def share(self) -> str:
        """The column that counts a host's share of the budget in use."""
        return "refreshed" if self.is_refresh else "requested"

    def ids_of(self, urls: Iterable[str]) -> dict[str, int]:
        names = {url: host_of(url) for url in urls}
        ids = self._ids.find(set(names.values()))
        if new := [name for name in dict.fromkeys(names.values()) if name not in ids]:
            # No upsert, which would lock a host that many pages link to.
            self._session.insert_new(hosts, [{"crawl_id": self._crawl_id, "name": name} for name in new])
            ids.update(self._session.execute(_IDS, {"crawl": self._crawl_id, "names": new}).all())
            self._ids.add(ids)
        return {url: ids[name] for url, name in names.items()}

    def change(self, changes: Mapping[int, HostChange]) -> None:
        for host_id, change in changes.items():
            self._unwritten[host_id] = self._unwritten.get(host_id, HostChange()).then(change)

    def touch(self, host_ids: Iterable[int]) -> None:
        """Their queues have changed."""
        self._unwritten = dict.fromkeys(host_ids, HostChange()) | self._unwritten

    def touch_all(self) -> None:
        all_hosts = update(hosts).where(hosts.c.crawl_id == self._crawl_id)
        self._session.execute(all_hosts.values(best_priority=_BEST_PRIORITY))

    def flush(self) -> None:
        if not self._unwritten:
            return
        if self._session.dialect.runs_writers_at_once:
            # The lock first, or the update would miss what the worker that it waited for has queued.
            self._session.execute(_LOCK, {"ids": self._unwritten}).close()
        changes = [
            {
                "host": host_id,
                "worker": self._worker_id,
                "until": change.rests_until,
                "cuts_short": change.cuts_rest_short,
                "crawl_pages": 0 if self.is_refresh else change.pages,
                "refresh_pages": change.pages if self.is_refresh else 0,
                "holds": change.is_held is True,
                "lets_go": change.is_held is False,
            }
            for host_id, change in self._unwritten.items()
        ]
        self._session.execute(_CHANGE, changes)
        self._unwritten = {}

    def ready(self, when: Readiness, most: int, *, least_served: bool = False) -> dict[int, int]:
        """The best hosts, or the least served, with their shares. Other workers then pass over them."""
        parameters = {"crawl": self._crawl_id, "most": most, **when._asdict()}
        return dict(self._session.execute(_READY[self.share, least_served], parameters).all())

    def next_ready_at(self, floor: float, busy: Collection[int]) -> float | None:
        parameters = {"crawl": self._crawl_id, "floor": floor, "busy": busy}
        moment: float | None = self._session.execute(_NEXT_READY_AT, parameters).scalar()
        return moment

    def has_rested(self, host_id: int, now: float) -> bool:
        free = select(hosts.c.id).where(
            hosts.c.id == host_id, hosts.c.next_allowed_at <= now, hosts.c.worker_id.is_(None)
        )
        return bool(self._session.execute(free.with_for_update(key_share=True, skip_locked=True)).first())

    def is_any_held(self) -> bool:
        held = select(hosts.c.id).where(hosts.c.crawl_id == self._crawl_id, hosts.c.worker_id.is_not(None))
        return bool(self._session.execute(held.limit(1)).first())

    def free_from_all_but(self, living: Collection[str], until: float) -> None:
        orphans = update(hosts).where(
            hosts.c.crawl_id == self._crawl_id,
            hosts.c.worker_id.is_not(None),
            ~among(hosts.c.worker_id, "living"),
        )
        self._session.execute(
            orphans.values(worker_id=None, next_allowed_at=_LATER_REST), {"living": living, "until": until}
        )

    def free_own_but(self, kept_ids: Collection[int]) -> None:
        own = update(hosts).where(
            hosts.c.crawl_id == self._crawl_id,
            hosts.c.worker_id == self._worker_id,
            ~among(hosts.c.id, "kept"),
        )
        self._session.execute(own.values(worker_id=None), {"kept": kept_ids})


class Origins:
    """Each site's robots.txt, and how many times in a row it has turned the crawler away."""

    def __init__(self, session: Session, crawl_id: int) -> None:
        self._session = session
        self._crawl_id = crawl_id

    def robots(self, origins: Collection[str]) -> dict[str, StoredRobots]:
        """Of those that have answered in this run. It may have expired."""
        found = (
            self._session.execute(_ROBOTS, {"crawl": self._crawl_id, "origins": origins}) if origins else ()
        )
        return {origin: StoredRobots(*rest) for origin, *rest in found}

    def some_that_answered(self, count: int) -> list[str]:
        origins = select(robots.c.origin).where(robots.c.crawl_id == self._crawl_id)
        return list(
            self._session.execute(origins.order_by(robots.c.expires_at.desc()).limit(count)).scalars()
        )

    def last_answer_at(self) -> float:
        """When any worker last stored a reply that was no temporary failure. It reads every fetch."""
        latest = select(func.max(fetches.c.fetched_at)).where(
            fetches.c.crawl_id == self._crawl_id, fetches.c.status < 408
        )
        moment = self._session.execute(latest).scalar()
        return datetime.fromisoformat(moment).timestamp() if moment else 0.0

    def refusal_streaks(self) -> dict[str, int]:
        streaks = select(refusals.c.origin, refusals.c.streak).where(
            refusals.c.crawl_id == self._crawl_id, refusals.c.streak > 0
        )
        return dict(self._session.execute(streaks).all())

    def forget_robots(self) -> None:
        self._session.execute(delete(robots).where(robots.c.crawl_id == self._crawl_id))

    def apply(self, changes: Changes) -> None:
        session, crawl_id = self._session, self._crawl_id
        for origin, stored in changes.robots.items():
            if stored:
                values = {"crawl_id": crawl_id, "origin": origin, **stored._asdict()}
                session.upsert(robots, [values], StoredRobots._fields)
            else:  # The row stays, to show that the site has answered.
                its_row = update(robots).where(robots.c.crawl_id == crawl_id, robots.c.origin == origin)
                session.execute(its_row.values(expires_at=0))
        counts = Counter(changes.refusals)
        for origin in sorted(changes.ended_refusals | counts.keys()):
            session.insert_new(refusals, [{"crawl_id": crawl_id, "origin": origin, "streak": 0}])
            # A sum in the database, as other workers count too.
            streak = (
                counts[origin] if origin in changes.ended_refusals else refusals.c.streak + counts[origin]
            )
            its_row = update(refusals).where(refusals.c.crawl_id == crawl_id, refusals.c.origin == origin)
            session.execute(its_row.values(streak=streak))
