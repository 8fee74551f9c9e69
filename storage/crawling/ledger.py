"""One crawl's part of the store, as one worker sees it."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from storage import workers
from storage.crawling.frontier import Frontier
from storage.crawling.hosts import Hosts
from storage.crawling.leases import Leases
from storage.crawling.origins import Origins
from storage.crawling.pages import Pages
from storage.crawling.refreshes import Refreshes
from storage.crawling.replies import Replies
from storage.crawling.sitemaps import Sitemaps
from storage.session import Session
from storage.views import IS_FIND


class SeedOutcome(NamedTuple):
    url: str
    held_for: str | None
    status: int | None
    error: str | None
    final_url: str | None


class Totals(NamedTuple):
    pages: int
    on_topic: int
    finds: int


class Ledger:
    """Make it inside a transaction: it joins the crawl as a worker."""

    def __init__(self, session: Session, crawl_id: int, name: str) -> None:
        self.session = session
        self.crawl_id = crawl_id
        self.name = name
        self.is_first_worker = not workers.living(session, crawl_id)
        worker_id = workers.join(session, crawl_id)
        self.hosts = Hosts(session, crawl_id, worker_id)
        self.frontier = Frontier(session, crawl_id, self.hosts)
        self.leases = Leases(session, crawl_id, worker_id, self.frontier, self.hosts)
        self.pages = Pages(session, crawl_id)
        self.replies = Replies(session, crawl_id)
        self.origins = Origins(session, crawl_id)
        self.refreshes = Refreshes(session, crawl_id, self.hosts)
        self.sitemaps = Sitemaps(session, crawl_id, self.is_first_worker)
        self._due_writes: list[Callable[[], object]] = []
        self._undoings: list[Callable[[], object]] = []

    @contextmanager
    def transaction(self, *, shared: bool = False) -> Iterator[None]:
        """Shared ones run side by side where the database allows it, and may then fail by a conflict."""
        self._undoings.clear()
        try:
            with self.session.transaction(self.crawl_id, shared=shared):
                for write in self._due_writes:
                    write()
                yield
                self.hosts.write_changes()
        except BaseException:
            # They may name rows that were rolled back.
            for cache in (self.hosts.known_ids, self.frontier.known_ids, self.pages.known_menu_links):
                cache.clear()
            for undo in reversed(self._undoings):
                undo()
            raise
        self._due_writes.clear()
        self.hosts.forget_releases()

    def write_later(self, write: Callable[[], object]) -> None:
        """Call it outside a transaction. Each one that follows begins with this, until one commits."""
        self._due_writes.append(write)

    def on_rollback(self, undo: Callable[[], object]) -> None:
        """For what the open transaction changes in memory."""
        self._undoings.append(undo)

    def count_finds(self, page_ids: Collection[int]) -> int:
        sql = f"""SELECT COUNT(*) FROM _fetches f JOIN _verdicts v ON v.id = f.id
                  WHERE f.id IN :values AND {IS_FIND}"""
        return int(self.session.tuples_among(sql, page_ids)[0][0])

    def result(self, url: str) -> dict[str, Any]:
        """A page's row of the `results` view, and its main text."""
        text = "SELECT text FROM texts WHERE url = :url AND crawl = :name"
        sql = f"SELECT *, ({text}) AS text FROM results WHERE url = :url AND crawl = :name"
        row: dict[str, Any] = self.session.rows(sql, url=url, name=self.name)[0]._asdict()
        flags = {name: bool(row[name]) for name in ("on_topic", "is_probe", "is_listing", "is_find")}
        return row | flags | {name: json.loads(row[name] or "[]") for name in ("terms", "alternatives")}

    def totals(self) -> Totals:
        sql = "SELECT pages, on_topic, finds FROM crawls WHERE name = :name"
        return Totals(*self.session.rows(sql, name=self.name)[0])

    def held_urls(self, reason: str, *, on_followed_pages: bool) -> list[str]:
        """Some of them. `on_followed_pages` keeps to those that nothing else seems to hold back."""
        followed = "AND (u.wanted OR parent.expanded)" if on_followed_pages else ""
        sql = f"""SELECT COALESCE(u.redirect_url, u.url)
                  FROM _frontier u JOIN _frontier parent ON parent.id = u.parent_id
                  WHERE u.crawl_id = :crawl AND u.held_for = :reason {followed} LIMIT 5000"""
        return [row[0] for row in self.session.rows(sql, crawl=self.crawl_id, reason=reason)]

    def unreachable_hosts(self) -> list[str]:
        sql = """SELECT DISTINCT h.name FROM _frontier u JOIN _hosts h ON h.id = u.host_id
                 WHERE u.crawl_id = :crawl AND u.held_for = 'unreachable' AND NOT u.is_seed ORDER BY 1"""
        return [row[0] for row in self.session.rows(sql, crawl=self.crawl_id)]

    def count_errors(self) -> int:
        sql = "SELECT COUNT(*) FROM _fetches WHERE crawl_id = :crawl AND (error IS NOT NULL OR status >= 400)"
        return int(self.session.value(sql, crawl=self.crawl_id))

    def count_categories(self) -> Counter[str]:
        return self._count("""SELECT v.category, COUNT(*) FROM _fetches f JOIN _verdicts v ON v.id = f.id
                              WHERE f.crawl_id = :crawl AND v.category IS NOT NULL GROUP BY 1""")

    def count_unfetched(self) -> Counter[str]:
        """By the reason for which they are held, or else by their state."""
        return self._count("""SELECT COALESCE(held_for, state), COUNT(*) FROM _frontier
                              WHERE crawl_id = :crawl AND state NOT IN ('done', 'waiting') GROUP BY 1""")

    def seed_outcomes(self) -> list[SeedOutcome]:
        sql = """SELECT u.url, u.held_for, f.status, f.error, f.final_url
                 FROM _frontier u LEFT JOIN _fetches f ON f.id = COALESCE(u.same_as_id, u.id)
                 WHERE u.crawl_id = :crawl AND u.is_seed ORDER BY u.id"""
        return [SeedOutcome(*row) for row in self.session.rows(sql, crawl=self.crawl_id)]

    def _count(self, sql: str) -> Counter[str]:
        return Counter({row[0]: row[1] for row in self.session.rows(sql, crawl=self.crawl_id)})
