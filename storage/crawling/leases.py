"""The budget, and the rows that are out with a worker or put off until later."""

from storage import workers
from storage.crawling.entry import Entry
from storage.crawling.frontier import Frontier
from storage.crawling.hosts import Hosts
from storage.session import Session


class Leases:
    def __init__(self, session: Session, crawl_id: int, frontier: Frontier, hosts: Hosts) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._frontier = frontier
        self._hosts = hosts
        self._worker_id = workers.join(session, crawl_id)

    def spent(self) -> int:
        return int(self._session.value("SELECT requested FROM _crawls WHERE id = :id", id=self._crawl_id))

    def take(self, entry: Entry, host_free_at: float) -> int:
        """Lease a queued row. Gives what it cost of the budget: one page the first time, then nothing."""
        cost = 0 if entry.paid else 1
        sql = "UPDATE _crawls SET requested = requested + :cost WHERE id = :id"
        self._session.run(sql, cost=cost, id=self._crawl_id)
        self._hosts.pause(entry.host_id, host_free_at, pages=cost)
        entry.state, entry.worker_id, entry.paid = "leased", self._worker_id, True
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
