"""A crawl's hosts: when each may be asked again, and how good its best URL is.

Choosing a host first, and then a URL within it, keeps a lease cheap however large the frontier grows.
"""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from classifier.urls import host_of
from storage.crawling.cache import Cache
from storage.session import Session

_REFRESH = """UPDATE _hosts SET best_priority = (
                  SELECT priority FROM _frontier WHERE host_id = _hosts.id AND state = 'queued'
                  ORDER BY priority DESC LIMIT 1)
              WHERE """
_WITH_WORK = """FROM _hosts WHERE crawl_id = :crawl AND best_priority IS NOT NULL AND worker_id IS NULL
                AND id NOT IN :values"""
_IF_UNLOCKED = "FOR NO KEY UPDATE SKIP LOCKED"
_PAUSED = "next_allowed_at = CASE WHEN next_allowed_at > :until THEN next_allowed_at ELSE :until END"
_RELEASE = f"""UPDATE _hosts SET {_PAUSED},
               worker_id = CASE WHEN :lets_go AND worker_id = :worker THEN NULL ELSE worker_id END
               WHERE id = :id"""


class ReadyHost(NamedTuple):
    id: int
    priority: float


class Hosts:
    """A host that takes one request at a time is *held* by the worker whose request is open."""

    def __init__(self, session: Session, crawl_id: int, worker_id: str) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._worker_id = worker_id
        self._touched: set[int] = set()
        self._releases: dict[int, tuple[float, bool]] = {}
        self.known_ids: Cache[str, int] = Cache()
        self.share: Literal["requested", "refreshed"] = "requested"
        """The column that counts a host's share of the budget in use: the crawl's, or a refresh's."""

    def id_of(self, url: str) -> int:
        name = host_of(url)
        host_id = self.known_ids.get(name)
        if host_id is None:
            # No upsert, which would lock a host that many pages link to.
            add = "INSERT INTO _hosts (crawl_id, name) VALUES (:crawl, :name) ON CONFLICT DO NOTHING"
            find = "SELECT id FROM _hosts WHERE crawl_id = :crawl AND name = :name"
            self._session.run(add, crawl=self._crawl_id, name=name)
            host_id = self.known_ids[name] = int(self._session.value(find, crawl=self._crawl_id, name=name))
        return host_id

    def touch(self, host_ids: Iterable[int]) -> None:
        """Their queues have changed. `refresh` must follow before the transaction ends."""
        self._touched.update(host_ids)

    def touch_all(self) -> None:
        self._session.run(_REFRESH + "crawl_id = :crawl", crawl=self._crawl_id)

    def refresh(self) -> None:
        if self._touched:
            # The lock first, or the update would miss what the worker that it waited for has queued.
            self._lock(self._touched)
            self._session.run_many(_REFRESH + "id = :id", [{"id": host_id} for host_id in self._touched])
            self._touched.clear()

    def hold(self, host_id: int) -> None:
        sql = "UPDATE _hosts SET worker_id = :worker WHERE id = :id"
        self._session.run(sql, id=host_id, worker=self._worker_id)

    def wake(self, host_id: int) -> None:
        """Take back the pause of a lease whose request never reached the host."""
        self._session.run("UPDATE _hosts SET next_allowed_at = 0 WHERE id = :id", id=host_id)

    def release(self, host_id: int, until: float, *, lets_go: bool) -> None:
        """A request has ended, and the host is to rest. It is written last, so that no worker waits long."""
        earlier_until, let_go = self._releases.get(host_id, (0.0, False))
        self._releases[host_id] = max(until, earlier_until), lets_go or let_go

    def write_changes(self) -> None:
        """`forget_releases` must follow the commit."""
        self._touched.update(self._releases)
        self.refresh()
        rows = [
            {"id": host_id, "until": until, "lets_go": lets_go, "worker": self._worker_id}
            for host_id, (until, lets_go) in self._releases.items()
        ]
        self._session.run_many(_RELEASE, rows)

    def forget_releases(self) -> None:
        self._releases.clear()

    def free_from_all_but(self, living: Collection[str], until: float) -> None:
        sql = f"""UPDATE _hosts SET worker_id = NULL, {_PAUSED}
                  WHERE crawl_id = :crawl AND worker_id IS NOT NULL AND worker_id NOT IN :values"""
        self._session.rows_among(sql, living, crawl=self._crawl_id, until=until)

    def free_own_but(self, kept_ids: Collection[int]) -> None:
        sql = """UPDATE _hosts SET worker_id = NULL
                 WHERE crawl_id = :crawl AND worker_id = :worker AND id NOT IN :values"""
        self._session.rows_among(sql, kept_ids, crawl=self._crawl_id, worker=self._worker_id)

    def is_any_held(self) -> bool:
        sql = "SELECT 1 FROM _hosts WHERE crawl_id = :crawl AND worker_id IS NOT NULL LIMIT 1"
        return self._session.value(sql, crawl=self._crawl_id) is not None

    def best_ready(self, now: float, floor: float, busy: Iterable[int]) -> ReadyHost | None:
        """Of the hosts that may be asked now, the one with the best URL, if its priority reaches `floor`."""
        return self._first_ready(
            "best_priority >= :floor ORDER BY best_priority DESC, next_allowed_at", now, floor, busy
        )

    def least_served(self, now: float, floor: float, busy: Iterable[int]) -> ReadyHost | None:
        # The sum keeps the planner from taking the other index, and sorting every host.
        choice = f"best_priority + 0 >= :floor ORDER BY {self.share}, best_priority DESC"
        return self._first_ready(choice, now, floor, busy)

    def is_ready(self, host_id: int, now: float) -> bool:
        sql = (
            f"SELECT next_allowed_at <= :now AND worker_id IS NULL FROM _hosts WHERE id = :id {_IF_UNLOCKED}"
        )
        return bool(self._session.value(sql, id=host_id, now=now))

    def requested(self, host_id: int) -> int:
        """The host's share of the budget."""
        return int(self._session.value(f"SELECT {self.share} FROM _hosts WHERE id = :id", id=host_id))

    def most_requested(self) -> int:
        sql = "SELECT MAX(requested) FROM _hosts WHERE crawl_id = :crawl"
        return int(self._session.value(sql, crawl=self._crawl_id))

    def next_ready_at(self, floor: float, busy: Iterable[int]) -> float | None:
        self.refresh()
        sql = f"SELECT MIN(next_allowed_at) {_WITH_WORK} AND best_priority >= :floor"
        moment: float | None = self._session.rows_among(sql, busy, crawl=self._crawl_id, floor=floor)[0][0]
        return moment

    def pause(self, host_id: int, until: float, *, pages: int = 0) -> None:
        """Never shortens a pause. `pages` is added to the host's share of the budget."""
        sql = f"UPDATE _hosts SET {self.share} = {self.share} + :pages, {_PAUSED} WHERE id = :id"
        self._session.run(sql, id=host_id, until=until, pages=pages)

    def _lock(self, host_ids: Iterable[int]) -> None:
        if self._session.dialect.runs_writers_at_once:
            sql = "SELECT id FROM _hosts WHERE id IN :values ORDER BY id FOR NO KEY UPDATE"
            self._session.rows_among(sql, host_ids)

    def _first_ready(self, choice: str, now: float, floor: float, busy: Iterable[int]) -> ReadyHost | None:
        self.refresh()
        sql = f"""SELECT id, best_priority {_WITH_WORK} AND next_allowed_at <= :now
                  AND {choice} LIMIT 1 {_IF_UNLOCKED}"""
        rows = self._session.rows_among(sql, busy, crawl=self._crawl_id, floor=floor, now=now)
        return ReadyHost(*rows[0]) if rows else None
