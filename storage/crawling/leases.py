"""The budget, and the rows that are out with a worker or put off until later."""

import time
from collections.abc import Sequence

from storage import workers
from storage.crawling.entry import Entry
from storage.crawling.frontier import Frontier
from storage.crawling.hosts import Hosts
from storage.crawling.refreshes import Refreshes
from storage.session import Session


class Leases:
    def __init__(self, session: Session, crawl_id: int, frontier: Frontier, hosts: Hosts) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._frontier = frontier
        self._hosts = hosts
        self._worker_id = workers.join(session, crawl_id)
        self._refresh: Refreshes | None = None

    def charge_to(self, refresh: Refreshes) -> None:
        """From now on spend a refresh's budget, and not the crawl's."""
        self._refresh, self._hosts.share = refresh, "refreshed"

    def spent(self) -> int:
        if self._refresh:
            return self._refresh.spent()
        return int(self._session.value("SELECT requested FROM _crawls WHERE id = :id", id=self._crawl_id))

    def take(self, entry: Entry, host_free_at: float) -> int:
        """Lease a queued row. Gives what it cost of the budget: one page the first time, then nothing."""
        cost = int(entry.costs_budget)
        if cost and self._refresh:
            self._refresh.charge(entry.id, time.time())
        elif cost:
            self._session.run(
                "UPDATE _crawls SET requested = requested + 1 WHERE id = :id", id=self._crawl_id
            )
        self._hosts.pause(entry.host_id, host_free_at, pages=cost)
        entry.state, entry.worker_id, entry.paid, entry.due = "leased", self._worker_id, True, False
        self._frontier.save(entry)
        return cost

    def requeue_due(self, now: float) -> float | None:
        """Queue the deferred rows whose time has come. Gives the time of the next one."""
        sql = "SELECT MIN(retry_at) FROM _frontier WHERE crawl_id = :crawl AND state = 'deferred'"
        first: float | None = self._session.value(sql, crawl=self._crawl_id)
        if first is None or first > now:
            return first
        sql = """UPDATE _frontier SET state = 'queued', retry_at = NULL
                 WHERE crawl_id = :crawl AND state = 'deferred' AND retry_at <= :now RETURNING host_id"""
        self._hosts.touch(row[0] for row in self._session.rows(sql, crawl=self._crawl_id, now=now))
        return self.requeue_due(now)

    def pardon(self, entry_ids: Sequence[int]) -> None:
        """Give rows their tries back. Those that had run out of them are queued again."""
        if not entry_ids:
            return
        self._session.rows_among("UPDATE _frontier SET tries = 0 WHERE id IN :values", entry_ids)
        sql = """UPDATE _frontier SET state = 'queued', retry_at = NULL
                 WHERE id IN :values AND (state = 'deferred' OR state = 'done' AND EXISTS (
                     SELECT 1 FROM _fetches f WHERE f.id = _frontier.id AND COALESCE(f.status, 599) >= 408))
                 RETURNING host_id"""
        self._hosts.touch(row[0] for row in self._session.rows_among(sql, entry_ids))

    def requeue_unreachable(self, host_id: int) -> None:
        sql = """UPDATE _frontier SET state = 'queued', held_for = NULL
                 WHERE host_id = :host AND wanted AND held_for = 'unreachable'"""
        self._session.run(sql, host=host_id)
        self._hosts.touch([host_id])

    def requeue_held(self, host_limit: int | None) -> None:
        """For a new run: queue what waited for a parked site, or for a host that now has room."""
        sql = f"""UPDATE _frontier SET state = 'queued', held_for = NULL
                 WHERE crawl_id = :crawl AND wanted AND (held_for = 'parked' OR held_for = 'host-limit'
                     AND host_id IN (
                         SELECT id FROM _hosts WHERE crawl_id = :crawl AND {self._hosts.share} < :limit))"""
        self._session.run(sql, crawl=self._crawl_id, limit=host_limit or 2**62)
        self._hosts.touch_all()

    def reclaim(self) -> int:
        """Queue what dead workers had leased. Gives the number of rows that living ones still have."""
        leased = "crawl_id = :crawl AND state = 'leased'"
        sql = f"""UPDATE _frontier SET state = 'queued', worker_id = NULL
                  WHERE {leased} AND worker_id NOT IN :values RETURNING host_id"""
        living = workers.living(self._session, self._crawl_id)
        self._hosts.touch(row[0] for row in self._session.rows_among(sql, living, crawl=self._crawl_id))
        return int(
            self._session.value(f"SELECT COUNT(*) FROM _frontier WHERE {leased}", crawl=self._crawl_id)
        )

    def leave(self) -> None:
        """Hand back this worker's leases."""
        workers.leave(self._session, self._worker_id)
        self.reclaim()

    def unlock(self) -> None:
        """For when the store cannot be written: without the lock, the next worker takes the leases."""
        self._session.dialect.unlock_worker(self._worker_id)
