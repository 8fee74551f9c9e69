"""A crawl's hosts: when each may be asked again, and how good its best URL is.

Choosing a host first, and then a URL within it, keeps a lease cheap however large the frontier grows.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from classifier.urls import host_of
from storage.crawling.cache import Cache
from storage.session import Session

_REFRESH = """UPDATE _hosts SET best_priority = (
                  SELECT priority FROM _frontier WHERE host_id = _hosts.id AND state = 'queued'
                  ORDER BY priority DESC LIMIT 1)
              WHERE """
_WITH_WORK = "FROM _hosts WHERE crawl_id = :crawl AND best_priority >= :floor AND id NOT IN :values"


class ReadyHost(NamedTuple):
    id: int
    priority: float


class Hosts:
    def __init__(self, session: Session, crawl_id: int) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._touched: set[int] = set()
        self.known_ids: Cache[str, int] = Cache()
        self.share: Literal["requested", "refreshed"] = "requested"
        """The column that counts a host's share of the budget in use: the crawl's, or a refresh's."""

    def id_of(self, url: str) -> int:
        name = host_of(url)
        host_id = self.known_ids.get(name)
        if host_id is None:
            sql = """INSERT INTO _hosts (crawl_id, name) VALUES (:crawl, :name)
                     ON CONFLICT (crawl_id, name) DO UPDATE SET name = :name RETURNING id"""
            host_id = self.known_ids[name] = int(self._session.value(sql, crawl=self._crawl_id, name=name))
        return host_id

    def touch(self, host_ids: Iterable[int]) -> None:
        """Their queues have changed. `refresh` must follow before the transaction ends."""
        self._touched.update(host_ids)

    def touch_all(self) -> None:
        self._session.run(_REFRESH + "crawl_id = :crawl", crawl=self._crawl_id)

    def refresh(self) -> None:
        self._session.run_many(_REFRESH + "id = :id", [{"id": host_id} for host_id in self._touched])
        self._touched.clear()

    def best_ready(self, now: float, floor: float, busy: Iterable[int]) -> ReadyHost | None:
        """Of the hosts that may be asked now, the one with the best URL, if its priority reaches `floor`."""
        return self._first_ready("best_priority DESC, next_allowed_at", now, floor, busy)

    def least_served(self, now: float, floor: float, busy: Iterable[int]) -> ReadyHost | None:
        return self._first_ready(f"{self.share}, best_priority DESC", now, floor, busy)

    def is_ready(self, host_id: int, now: float) -> bool:
        sql = "SELECT next_allowed_at <= :now FROM _hosts WHERE id = :id"
        return bool(self._session.value(sql, id=host_id, now=now))

    def requested(self, host_id: int) -> int:
        """The host's share of the budget."""
        return int(self._session.value(f"SELECT {self.share} FROM _hosts WHERE id = :id", id=host_id))

    def most_requested(self) -> int:
        sql = "SELECT MAX(requested) FROM _hosts WHERE crawl_id = :crawl"
        return int(self._session.value(sql, crawl=self._crawl_id))

    def next_ready_at(self, floor: float, busy: Iterable[int]) -> float | None:
        self.refresh()
        sql = f"SELECT MIN(next_allowed_at) {_WITH_WORK}"
        moment: float | None = self._session.rows_among(sql, busy, crawl=self._crawl_id, floor=floor)[0][0]
        return moment

    def pause(self, host_id: int, until: float, *, pages: int = 0) -> None:
        """Never shortens a pause. `pages` is added to the host's share of the budget."""
        sql = f"""UPDATE _hosts SET {self.share} = {self.share} + :pages,
                 next_allowed_at = CASE WHEN next_allowed_at > :until THEN next_allowed_at ELSE :until END
                 WHERE id = :id"""
        self._session.run(sql, id=host_id, until=until, pages=pages)

    def _first_ready(self, order: str, now: float, floor: float, busy: Iterable[int]) -> ReadyHost | None:
        self.refresh()
        sql = f"SELECT id, best_priority {_WITH_WORK} AND next_allowed_at <= :now ORDER BY {order} LIMIT 1"
        rows = self._session.rows_among(sql, busy, crawl=self._crawl_id, floor=floor, now=now)
        return ReadyHost(*rows[0]) if rows else None
