"""A worker's transactions on one crawl: what they read, and how they write a decision's changes."""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from sqlalchemy import BigInteger, bindparam, delete, select, update

from storage import crawls, workers
from storage.crawl.cache import CacheDraft
from storage.crawl.changes import Changes
from storage.crawl.fingerprints import Fingerprints
from storage.crawl.frontier import Frontier
from storage.crawl.hosts import Hosts, Origins
from storage.crawl.pages import Pages
from storage.crawl.refreshes import Refreshes
from storage.crawl.revisions import Revisions
from storage.crawl.sitemaps import Sitemaps
from storage.crawl.totals import Totals
from storage.session import Session, timestamp
from storage.tables import crawls as crawls_table
from storage.tables import experience, refreshes

_CRAWL, _PAGES = bindparam("crawl", type_=BigInteger), bindparam("pages", type_=BigInteger)
_CRAWL_SPENT = select(crawls_table.c.requested).where(crawls_table.c.id == _CRAWL)
_REFRESH_SPENT = select(refreshes.c.requested).where(refreshes.c.crawl_id == _CRAWL)
_CRAWL_PAYS = (
    update(crawls_table)
    .where(crawls_table.c.id == _CRAWL, crawls_table.c.requested + _PAGES <= bindparam("budget"))
    .values(requested=crawls_table.c.requested + _PAGES)
)
_REFRESH_PAYS = (
    update(refreshes)
    .where(refreshes.c.crawl_id == _CRAWL, refreshes.c.requested + _PAGES <= bindparam("budget"))
    .values(requested=refreshes.c.requested + _PAGES, active_at=bindparam("now"))
)


class OverspentError(Exception):
    """Another worker took the last of the budget meanwhile. The transaction must be tried again."""


class Worker:
    """This process's place among a crawl's workers. Make it inside a transaction of the session."""

    def __init__(self, session: Session, crawl_id: int, name: str, *, joins: bool = True) -> None:
        """One that does not join may lease nothing, and does not show as running."""
        self.session = session
        self.crawl_id = crawl_id
        self.name = name
        self.is_first = joins and not workers.living(session, crawl_id)
        self.id = workers.join(session, crawl_id) if joins else ""
        self._caches: tuple[dict[Any, int], ...] = ({}, {}, {}, {})

    @contextmanager
    def transaction(self, clock: Callable[[], float], *, shared: bool = False) -> Iterator["Transaction"]:
        """Shared ones run side by side where the database allows it, and may then fail by a conflict."""
        drafts = [CacheDraft(cache) for cache in self._caches]
        with self.session.transaction(self.crawl_id, shared=shared):
            transaction = Transaction(self, clock(), *drafts)
            yield transaction
            transaction.flush()
        for draft in drafts:
            draft.commit()

    @contextmanager
    def within_open_transaction(self, clock: Callable[[], float]) -> Iterator["Transaction"]:
        """For a caller that holds the crawl's lock, and commits by itself."""
        transaction = Transaction(self, clock(), *(CacheDraft({}) for _ in self._caches))
        yield transaction
        transaction.flush()

    def unlock(self) -> None:
        """For when the store cannot be written: without the lock, the next worker takes the leases."""
        self.session.dialect.unlock_worker(self.id)


class Transaction:
    """It lives as long as one transaction, so nothing that it has learnt can outlast a rollback."""

    def __init__(
        self,
        worker: Worker,
        now: float,
        host_ids: CacheDraft[str],
        url_ids: CacheDraft[str],
        menu_ids: CacheDraft[Any],
        settled: CacheDraft[int],
    ) -> None:
        self.worker, self.now = worker, now
        self.session, self.crawl_id = session, crawl_id = worker.session, worker.crawl_id
        self.hosts = Hosts(session, crawl_id, worker.id, host_ids)
        self.origins = Origins(session, crawl_id)
        self.frontier = Frontier(session, crawl_id, self.hosts, url_ids)
        self.pages = Pages(session, crawl_id, menu_ids)
        self.fingerprints = Fingerprints(session, crawl_id)
        self.sitemaps = Sitemaps(session, crawl_id, self.frontier)
        self.refreshes = Refreshes(session, crawl_id, self.frontier)
        self.revisions = Revisions(session, crawl_id)
        self.totals = Totals(session, crawl_id)
        self.settled = settled
        """Most links lead to rows that no further link can change. Knowing them saves reading them."""

    @classmethod
    def outside(cls, session: Session, crawl_id: int, name: str, now: float) -> "Transaction":
        """For a caller that is no worker, and begins, flushes and commits by itself."""
        return cls(Worker(session, crawl_id, name, joins=False), now, *(CacheDraft({}) for _ in range(4)))

    @cached_property
    def timestamp(self) -> str:
        return timestamp(datetime.fromtimestamp(self.now, UTC))

    def apply(self, changes: Changes) -> None:
        """Each kind of change takes a statement or a few. Those of rows and hosts wait for `flush`."""
        frontier = self.frontier
        frontier.save(changes.rows)
        frontier.add_probes(changes.probes)
        self.pages.apply(changes, self.timestamp)
        self.fingerprints.apply(changes)
        self.sitemaps.apply(changes)
        self.refreshes.add(changes.added_revisits)
        self.refreshes.conclude(changes.revisits)
        self.origins.apply(changes)
        self.hosts.change(changes.hosts)
        self.revisions.apply(changes, self.timestamp)
        self.settled.add(changes.settled)
        if changes.unsettles:
            self.settled.clear()
        for sweep in changes.sweeps:
            frontier.sweep(sweep)
        if changes.pardoned:
            frontier.pardon(changes.pardoned)
        for host_id in changes.revived_hosts:
            frontier.requeue_unreachable(host_id)
        if changes.topic is not None:
            crawls.save_topic(self.session, self.crawl_id, dict(changes.topic), "like the seeds")
        if changes.experience is not None:
            state = {"crawl_id": self.crawl_id, "state": json.dumps(changes.experience)}
            self.session.upsert(experience, [state], ("state",))
        if changes.planned_under is not None:
            options = self.crawl().options | {"planned_under": changes.planned_under}
            crawls.save_options(self.session, self.crawl_id, options)
            self.forget_plan()
        frontier.trim()

    def flush(self) -> None:
        self.frontier.flush()
        self.hosts.flush()

    def crawl(self) -> crawls.CrawlRecord:
        record = crawls.find_crawl(self.session, self.worker.name)
        assert record
        return record

    def experience(self) -> dict[str, Any] | None:
        """What the crawl's ranking has learnt."""
        state = select(experience.c.state).where(experience.c.crawl_id == self.crawl_id)
        stored: dict[str, Any] | None = json.loads(self.session.execute(state).scalar() or "null")
        return stored

    def forget_plan(self) -> None:
        self.frontier.forget_plan()
        self.settled.clear()

    def forget_ranks(self) -> None:
        self.session.execute(delete(experience).where(experience.c.crawl_id == self.crawl_id))
        self.frontier.forget_ranks()

    def charge_to_refresh(self) -> None:
        """From now on this transaction counts a refresh's budget, and not the crawl's."""
        self.hosts.is_refresh = True

    def spent(self) -> int:
        statement = _REFRESH_SPENT if self.hosts.is_refresh else _CRAWL_SPENT
        return int(self.session.execute(statement, {"crawl": self.crawl_id}).scalar_one())

    def pay(self, pages: int, budget: int) -> None:
        """All workers write this one row, so it comes last."""
        statement = _REFRESH_PAYS if self.hosts.is_refresh else _CRAWL_PAYS
        bill = {"crawl": self.crawl_id, "pages": pages, "budget": budget, "now": self.now}
        if pages and not self.session.execute(statement, bill).rowcount:
            raise OverspentError

    def are_leases_out(self) -> bool:
        return self.frontier.has_leases() or self.hosts.is_any_held()

    def reclaim(self, delay: float = 0.0) -> int:
        """Queue what dead workers had leased, and rest their hosts for `delay`. Gives how many live."""
        living = workers.living(self.session, self.crawl_id)
        self.frontier.requeue_leases(living)
        self.hosts.free_from_all_but(living, self.now + delay)
        return len(living)

    def rejoin(self, row_ids: Collection[int], host_ids: Collection[int]) -> None:
        """After a lost connection, keep only these. A lease whose commit went unanswered was never sent."""
        workers.rejoin(self.session, self.crawl_id, self.worker.id)
        self.frontier.requeue_own_leases(self.worker.id, row_ids)
        self.hosts.free_own_but(host_ids)

    def leave(self) -> None:
        """Hand back this worker's leases."""
        workers.leave(self.session, self.worker.id)
        self.reclaim()
