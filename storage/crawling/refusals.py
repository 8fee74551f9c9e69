"""How many times in a row each site has turned the crawler away."""

from storage.session import Session


class Refusals:
    def __init__(self, session: Session, crawl_id: int) -> None:
        self._session = session
        self._crawl_id = crawl_id

    def load(self) -> dict[str, int]:
        sql = "SELECT origin, streak FROM _refusals WHERE crawl_id = :crawl AND streak > 0"
        return {row.origin: row.streak for row in self._session.rows(sql, crawl=self._crawl_id)}

    def save(self, origin: str, streak: int) -> None:
        sql = """INSERT INTO _refusals (crawl_id, origin, streak) VALUES (:crawl, :origin, :streak)
                 ON CONFLICT (crawl_id, origin) DO UPDATE SET streak = :streak"""
        self._session.run(sql, crawl=self._crawl_id, origin=origin, streak=streak)
