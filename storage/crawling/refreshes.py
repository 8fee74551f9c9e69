"""A crawl's latest refresh: its budget, the pages that it visits again, and what came of each."""

from collections import Counter
from typing import Literal, NamedTuple

from storage.crawling.entry import FIND_LIFT, FRESH_LIFT, LISTING_LIFT, PENDING, SEED_PRIORITY
from storage.crawling.hosts import Hosts
from storage.session import Session, timestamp
from storage.views import IS_FIND

Outcome = Literal["due", "asked", "refused", "changed", "unchanged", "vanished", "missing", "failed"]
"""`missing` had vanished before."""

_SECONDS_TO_RESUME = 7 * 24 * 3600

_CANDIDATES = f"""
SELECT u.id, u.is_seed, u.expanded, u.wanted, v.is_listing, v.on_topic, {IS_FIND} AS is_find, f.vanished_at,
       v.id IS NULL AND (f.status IS NULL OR f.status IN (408, 429) OR f.status >= 500) AS has_failed,
       v.id IS NOT NULL AS has_page
FROM _fetches f JOIN _frontier u ON u.id = f.id LEFT JOIN _verdicts v ON v.id = f.id
WHERE f.crawl_id = :crawl AND u.state = 'done' AND u.same_as_id IS NULL
ORDER BY f.fetched_at, f.id"""
_FINDS_LINKED = f"""
SELECT l.page_id, COUNT(*) FROM _links l JOIN _frontier u ON u.id = l.target_id
JOIN _fetches f ON f.id = COALESCE(u.same_as_id, u.id) JOIN _verdicts v ON v.id = f.id
WHERE l.page_id IN :values AND {IS_FIND} GROUP BY 1"""


class RefreshReport(NamedTuple):
    """Over all the runs of one refresh."""

    started_at: str
    requested: int
    new: int
    new_finds: int
    changed: int
    unchanged: int
    vanished: int
    missing: int
    failed: int
    unchecked: int


class Refreshes:
    def __init__(self, session: Session, crawl_id: int, hosts: Hosts) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._hosts = hosts

    def is_resumable(self, now: float) -> bool:
        sql = "SELECT active_at FROM _refreshes WHERE crawl_id = :crawl AND NOT has_ended"
        active_at = self._session.value(sql, crawl=self._crawl_id)
        return active_at is not None and now - active_at < _SECONDS_TO_RESUME

    def start(self, now: float, *, all_pages: bool) -> None:
        self._run("DELETE FROM _refreshes WHERE crawl_id = :crawl")
        self._run("DELETE FROM _revisits WHERE crawl_id = :crawl")
        self._run("UPDATE _hosts SET refreshed = 0 WHERE crawl_id = :crawl")
        sql = "INSERT INTO _refreshes (crawl_id, started_at, active_at) VALUES (:crawl, :started, :now)"
        self._run(sql, started=timestamp(), now=now)
        self._session.run_many(
            "INSERT INTO _revisits (id, crawl_id, lift, outcome) VALUES (:id, :crawl, :lift, 'due')",
            [
                {"id": entry_id, "crawl": self._crawl_id, "lift": lift}
                for entry_id, lift in self._choose(all_pages).items()
            ],
        )

    def queue_due(self) -> None:
        self._run("""UPDATE _frontier SET state = 'queued', due = TRUE, tries = 0, redirects = 0,
                            lift = r.lift, priority = r.lift
                     FROM _revisits r
                     WHERE r.id = _frontier.id AND r.crawl_id = :crawl
                     AND outcome = 'due' AND state = 'done'""")
        self._hosts.touch_all()

    def withdraw_due(self) -> None:
        """Outside a refresh, the pages that it has not come to are done like any other."""
        self._run("""UPDATE _frontier SET state = 'done', due = FALSE
                     WHERE due AND id IN (SELECT id FROM _revisits WHERE crawl_id = :crawl)""")
        self._hosts.touch_all()

    def end(self) -> None:
        self._run("UPDATE _refreshes SET has_ended = TRUE WHERE crawl_id = :crawl")

    def spent(self) -> int:
        sql = "SELECT requested FROM _refreshes WHERE crawl_id = :crawl"
        return int(self._session.value(sql, crawl=self._crawl_id))

    def charge(self, entry_id: int, now: float) -> None:
        sql = "UPDATE _refreshes SET requested = requested + 1, active_at = :now WHERE crawl_id = :crawl"
        self._run(sql, now=now)
        self.conclude(entry_id, "asked")

    def conclude(self, entry_id: int, outcome: Outcome) -> None:
        self._session.run(
            "UPDATE _revisits SET outcome = :outcome WHERE id = :id", id=entry_id, outcome=outcome
        )

    def count_left(self) -> int:
        sql = f"""SELECT COUNT(*) FROM _frontier
                  WHERE crawl_id = :crawl AND state IN {PENDING} AND priority >= {FRESH_LIFT}"""
        return int(self._session.value(sql, crawl=self._crawl_id))

    def report(self) -> RefreshReport:
        session, crawl = self._session, self._crawl_id
        sql = "SELECT started_at, requested FROM _refreshes WHERE crawl_id = :crawl"
        ((started_at, requested),) = session.rows(sql, crawl=crawl)
        sql = f"""SELECT COUNT(*), COUNT(*) FILTER (WHERE {IS_FIND})
                  FROM _fetches f JOIN _pages p ON p.id = f.id JOIN _verdicts v ON v.id = f.id
                  LEFT JOIN _revisits r ON r.id = f.id
                  WHERE f.crawl_id = :crawl AND p.changed_at >= :since
                  AND COALESCE(r.outcome, 'asked') = 'asked'"""
        ((new, new_finds),) = session.rows(sql, crawl=crawl, since=started_at)
        sql = """SELECT r.outcome, COUNT(*) FROM _revisits r JOIN _pages p ON p.id = r.id
                 WHERE r.crawl_id = :crawl GROUP BY 1"""
        counts = Counter(dict(session.rows(sql, crawl=crawl)))
        return RefreshReport(
            started_at,
            requested,
            new,
            new_finds,
            changed=counts["changed"],
            unchanged=counts["unchanged"],
            vanished=counts["vanished"],
            missing=counts["missing"],
            failed=counts["failed"],
            unchecked=counts["due"] + counts["refused"],
        )

    def _choose(self, all_pages: bool) -> dict[int, float]:
        """The rows to visit again, each with its priority."""
        rows = self._session.rows(_CANDIDATES, crawl=self._crawl_id)
        hubs = [row.id for row in rows if row.expanded and (row.is_listing or not row.on_topic)]
        fruit = Counter(dict(self._session.rows_among(_FINDS_LINKED, hubs)))
        lifts: dict[int, float] = {}
        for place, row in enumerate(rows):
            neglect = 1 - (place + 1) / (len(rows) + 1)  # So that short refreshes take the pages in turn.
            if row.is_seed:
                lifts[row.id] = SEED_PRIORITY
            elif row.vanished_at or (row.has_failed and row.wanted):
                lifts[row.id] = FRESH_LIFT
            elif fruit[row.id] or (row.is_listing and row.on_topic):
                lifts[row.id] = LISTING_LIFT + fruit[row.id] / (fruit[row.id] + 1)
            elif row.is_find:
                lifts[row.id] = FIND_LIFT + neglect
            elif all_pages and row.has_page:
                lifts[row.id] = FRESH_LIFT + neglect / 2
        return lifts

    def _run(self, sql: str, **parameters: object) -> None:
        self._session.run(sql, crawl=self._crawl_id, **parameters)
