"""What each site has told the crawler: its robots.txt, and how many times in a row it has turned it away."""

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

    def save_refusal_streak(self, origin: str, streak: int) -> None:
        sql = """INSERT INTO _refusals (crawl_id, origin, streak) VALUES (:crawl, :origin, :streak)
                 ON CONFLICT (crawl_id, origin) DO UPDATE SET streak = :streak"""
        self._session.run(sql, crawl=self._crawl_id, origin=origin, streak=streak)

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

    def forget_robots(self) -> None:
        self._session.run("DELETE FROM _robots WHERE crawl_id = :crawl", crawl=self._crawl_id)
