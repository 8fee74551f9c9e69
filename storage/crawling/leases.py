"""The budget, and the rows that are out with a worker or put off until later."""

import time
from collections.abc import Collection, Sequence

from storage import workers
from storage.crawling.entry import Entry
from storage.crawling.frontier import Frontier
from storage.crawling.hosts import Hosts
from storage.crawling.refreshes import Refreshes
from storage.session import Session


class OverspentError(Exception):
    """Another worker took the last of the budget meanwhile. The transaction must be tried again."""


class Leases:
    def __init__(
        self, session: Session, crawl_id: int, worker_id: str, frontier: Frontier, hosts: Hosts
    ) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._frontier = frontier
        self._hosts = hosts
        self._worker_id = worker_id
        self._refresh: Refreshes | None = None

    def charge_to(self, refresh: Refreshes) -> None:
        """From now on spend a refresh's budget, and not the crawl's."""
        self._refresh, self._hosts.share = refresh, "refreshed"

    def spent(self) -> int:
        if self._refresh:
            return self._refresh.spent()
        return int(self._session.value("SELECT requested FROM _crawls WHERE id = :id", id=self._crawl_id))

    def take(self, entry: Entry, host_free_at: float) -> int:
        """Lease a queued row. Gives its cost, for `pay`: one page the first time, then nothing."""
        cost = int(entry.costs_budget)
        if cost and self._refresh:
            self._refresh.charge(entry.id, time.time())
        self._hosts.pause(entry.host_id, host_free_at, pages=cost)
        entry.state, entry.worker_id, entry.paid, entry.due = "leased", self._worker_id, True, False
        self._frontier.save(entry)
        return cost

    def pay(self, pages: int, budget: int) -> None:
        """All workers write this one row, so it comes last. A refresh pays as it takes."""
        sql = """UPDATE _crawls SET requested = requested + :pages
                 WHERE id = :id AND requested + :pages <= :budget RETURNING id"""
        if not pages or self._refresh:
            return
        if self._session.value(sql, id=self._crawl_id, pages=pages, budget=budget) is None:
            raise OverspentError

    def is_open(self, entry: Entry, url: str) -> bool:
        """Whether the row still waits for this worker's reply, and not that of one that took it over."""
        is_unclaimed = entry.state == "queued" and not entry.costs_budget
        return entry.request_url == url and (entry.worker_id == self._worker_id or is_unclaimed)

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

    def reclaim(self, delay: float = 0.0) -> int:
        """Queue what dead workers had leased, and rest their hosts for `delay`. Gives how many live."""
        living = workers.living(self._session, self._crawl_id)
        self._requeue("worker_id NOT IN :values", living)
        self._hosts.free_from_all_but(living, time.time() + delay)
        return len(living)

    def are_any_out(self) -> bool:
        sql = "SELECT 1 FROM _frontier WHERE crawl_id = :crawl AND state = 'leased' LIMIT 1"
        return self._session.value(sql, crawl=self._crawl_id) is not None or self._hosts.is_any_held()

    def rejoin(self, entry_ids: Collection[int], host_ids: Collection[int]) -> None:
        """After a lost connection, keep only these. A lease whose commit went unanswered was never sent."""
        workers.rejoin(self._session, self._crawl_id, self._worker_id)
        self._requeue("worker_id = :worker AND id NOT IN :values", entry_ids)
        self._hosts.free_own_but(host_ids)

    def leave(self) -> None:
        """Hand back this worker's leases."""
        workers.leave(self._session, self._worker_id)
        self.reclaim()

    def unlock(self) -> None:
        """For when the store cannot be written: without the lock, the next worker takes the leases."""
        self._session.dialect.unlock_worker(self._worker_id)

    def _requeue(self, where: str, values: Collection[int] | Collection[str]) -> None:
        sql = f"""UPDATE _frontier SET state = 'queued', worker_id = NULL
                  WHERE crawl_id = :crawl AND state = 'leased' AND {where} RETURNING host_id"""
        rows = self._session.rows_among(sql, values, crawl=self._crawl_id, worker=self._worker_id)
        self._hosts.touch(row[0] for row in rows)
