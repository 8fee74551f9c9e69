"""What each site has told the crawler: its robots.txt, and how many times in a row it has turned it away."""

from datetime import datetime
from typing import NamedTuple

from storage.session import Session


class StoredRobots(NamedTuple):
    status: int
    body: bytes
    expires_at: float


class Origins:
    def __init__(self, session: Session, crawl_id: int) -> None:
        self._session = session
        self._crawl_id = crawl_id

    def refusal_streaks(self) -> dict[str, int]:
        sql = "SELECT origin, streak FROM _refusals WHERE crawl_id = :crawl AND streak > 0"
        return dict(self._session.tuples(sql, crawl=self._crawl_id))

    def count_refusal(self, origin: str) -> None:
        sql = """INSERT INTO _refusals (crawl_id, origin, streak) VALUES (:crawl, :origin, 1)
                 ON CONFLICT (crawl_id, origin) DO UPDATE SET streak = _refusals.streak + 1"""
        self._session.run(sql, crawl=self._crawl_id, origin=origin)

    def end_refusals(self, origin: str) -> None:
        sql = "UPDATE _refusals SET streak = 0 WHERE crawl_id = :crawl AND origin = :origin"
        self._session.run(sql, crawl=self._crawl_id, origin=origin)

    def robots(self, origin: str, now: float) -> StoredRobots | None:
        sql = """SELECT status, body, expires_at FROM _robots
                 WHERE crawl_id = :crawl AND origin = :origin AND expires_at > :now"""
        rows = self._session.tuples(sql, crawl=self._crawl_id, origin=origin, now=now)
        return StoredRobots(*rows[0]) if rows else None

    def save_robots(self, origin: str, robots: StoredRobots) -> None:
        sql = """INSERT INTO _robots (crawl_id, origin, status, body, expires_at)
                 VALUES (:crawl, :origin, :status, :body, :expires_at)
                 ON CONFLICT (crawl_id, origin)
                 DO UPDATE SET status = :status, body = :body, expires_at = :expires_at"""
        self._session.run(sql, crawl=self._crawl_id, origin=origin, **robots._asdict())

    def expire_robots(self, origin: str) -> None:
        """The row stays, to show that the site has answered."""
        sql = "UPDATE _robots SET expires_at = 0 WHERE crawl_id = :crawl AND origin = :origin"
        self._session.run(sql, crawl=self._crawl_id, origin=origin)

    def has_answered(self, origin: str) -> bool:
        sql = "SELECT 1 FROM _robots WHERE crawl_id = :crawl AND origin = :origin"
        return self._session.value(sql, crawl=self._crawl_id, origin=origin) is not None

    def some_that_answered(self, count: int) -> list[str]:
        sql = "SELECT origin FROM _robots WHERE crawl_id = :crawl ORDER BY expires_at DESC LIMIT :count"
        return [row[0] for row in self._session.tuples(sql, crawl=self._crawl_id, count=count)]

    def last_answer_at(self) -> float:
        """When any worker last stored a reply that was no temporary failure. It reads every fetch."""
        sql = "SELECT MAX(fetched_at) FROM _fetches WHERE crawl_id = :crawl AND status < 408"
        moment = self._session.value(sql, crawl=self._crawl_id)
        return datetime.fromisoformat(moment).timestamp() if moment else 0.0

    def forget_robots(self) -> None:
        self._session.run("DELETE FROM _robots WHERE crawl_id = :crawl", crawl=self._crawl_id)
