"""What text a crawl has seen: by page, to find copies, and by URL pattern, to find traps."""

from collections.abc import Collection

from storage.crawling.hosts import Hosts
from storage.session import Session

_PAGES_PER_KEY = 3
_UNFETCHED = """crawl_id = :crawl AND pattern = :pattern AND paid = FALSE
                AND NOT is_seed AND NOT awaited"""


class Originals:
    def __init__(self, session: Session, crawl_id: int) -> None:
        self._session = session
        self._crawl_id = crawl_id

    def sharing(self, keys: Collection[int]) -> list[tuple[int, int]]:
        """Pairs of a key and a page that has it."""
        sql = "SELECT text_key, page_id FROM _text_keys WHERE crawl_id = :crawl AND text_key IN :values"
        return [(row[0], row[1]) for row in self._session.rows_among(sql, keys, crawl=self._crawl_id)]

    def add(self, page_id: int, keys: Collection[int]) -> None:
        """A key that a site's template gives to every page says nothing, so only a few pages keep it."""
        sql = f"""INSERT INTO _text_keys (crawl_id, text_key, page_id) SELECT :crawl, :key, :page
                  WHERE (SELECT COUNT(*) FROM _text_keys WHERE crawl_id = :crawl AND text_key = :key)
                        < {_PAGES_PER_KEY} ON CONFLICT DO NOTHING"""
        self._session.run_many(sql, [{"crawl": self._crawl_id, "key": key, "page": page_id} for key in keys])

    def mark_copy(self, page_id: int, original_id: int) -> None:
        sql = "UPDATE _fetches SET duplicate_of_id = :original WHERE id = :page"
        self._session.run(sql, page=page_id, original=original_id)

    def replace(self, former_id: int, keys: Collection[int], original_id: int) -> None:
        """A page that passed for the original, and had these keys, turns out to be a copy."""
        self.forget(former_id, keys)
        sql = """UPDATE _fetches SET duplicate_of_id = :original
                 WHERE crawl_id = :crawl AND (id = :former OR duplicate_of_id = :former)"""
        self._session.run(sql, crawl=self._crawl_id, former=former_id, original=original_id)

    def forget(self, page_id: int, keys: Collection[int]) -> None:
        """A page that had these keys has another text now."""
        sql = "DELETE FROM _text_keys WHERE crawl_id = :crawl AND text_key IN :values AND page_id = :page"
        self._session.rows_among(sql, keys, crawl=self._crawl_id, page=page_id)
        self._session.run("UPDATE _fetches SET duplicate_of_id = NULL WHERE id = :page", page=page_id)

    def is_copy(self, page_id: int) -> bool:
        return (
            self._session.value("SELECT duplicate_of_id FROM _fetches WHERE id = :id", id=page_id) is not None
        )


class Patterns:
    def __init__(self, session: Session, crawl_id: int, hosts: Hosts) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._hosts = hosts

    def stale_runs(self, patterns: Collection[int]) -> dict[int, int]:
        """How many pages in a row had no new text, for those patterns whose last page had none."""
        if not patterns:
            return {}
        sql = """SELECT pattern, stale_run FROM _patterns
                 WHERE crawl_id = :crawl AND pattern IN :values AND stale_run > 0"""
        return {row[0]: row[1] for row in self._session.rows_among(sql, patterns, crawl=self._crawl_id)}

    def is_barren(self, pattern: int, urls: int) -> bool:
        """Whether so many of its URLs were tried, and each was an error, a file or forbidden."""
        sql = """SELECT COUNT(*) FROM (
                     SELECT 1 FROM _frontier
                     WHERE pattern = :pattern AND crawl_id = :crawl AND wanted AND state IN ('done', 'held')
                     AND NOT EXISTS (SELECT 1 FROM _patterns WHERE crawl_id = :crawl AND pattern = :pattern)
                     LIMIT :urls) AS tried"""
        return bool(self._session.value(sql, crawl=self._crawl_id, pattern=pattern, urls=urls) == urls)

    def load(self, pattern: int) -> tuple[int, bytes]:
        sql = "SELECT stale_run, phrases FROM _patterns WHERE crawl_id = :crawl AND pattern = :pattern"
        rows = self._session.rows(sql, crawl=self._crawl_id, pattern=pattern)
        return (rows[0][0], bytes(rows[0][1])) if rows else (0, b"")

    def save(self, pattern: int, stale_run: int, phrases: bytes) -> None:
        sql = """INSERT INTO _patterns (crawl_id, pattern, stale_run, phrases)
                 VALUES (:crawl, :pattern, :run, :phrases)
                 ON CONFLICT (crawl_id, pattern) DO UPDATE SET stale_run = :run, phrases = :phrases"""
        self._session.run(sql, crawl=self._crawl_id, pattern=pattern, run=stale_run, phrases=phrases)

    def damp(self, pattern: int, factor: float) -> None:
        self._update(
            pattern, "damping = damping * :by, priority = lift + rank * damping * :by", "TRUE", by=factor
        )

    def cut(self, pattern: int) -> None:
        self._update(pattern, "state = 'held', held_for = 'trap'", "state = 'queued' AND NOT vouched")

    def reopen(self, pattern: int) -> None:
        self._update(pattern, "state = 'queued', held_for = NULL", "held_for = 'trap' AND wanted")

    def _update(self, pattern: int, changes: str, where: str, **parameters: float) -> None:
        sql = f"UPDATE _frontier SET {changes} WHERE {_UNFETCHED} AND {where} RETURNING host_id"
        rows = self._session.rows(sql, crawl=self._crawl_id, pattern=pattern, **parameters)
        self._hosts.touch({row[0] for row in rows})
