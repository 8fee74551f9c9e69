"""Every URL that a crawl has seen, followed or not."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from storage.crawling.cache import Cache
from storage.crawling.entry import PENDING, Entry, HeldFor
from storage.crawling.hosts import Hosts
from storage.session import Session

_COLUMNS = [field.name for field in fields(Entry)]
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM _frontier WHERE "
_LOCKED = "FOR UPDATE"
_SAVE = f"""UPDATE _frontier SET {", ".join(f"{name} = :{name}" for name in _COLUMNS[2:])},
            priority = :priority WHERE id = :id"""
_SAVE_RANK = """UPDATE _frontier SET affinity = :affinity, votes = :votes, support = :support, clue = :clue,
                damping = :damping, rank = :rank, priority = :priority WHERE id = :id"""
_ADD = """INSERT INTO _frontier (crawl_id, url, host_id, state, held_for, depth, parent_id, role)
          VALUES (:crawl, :url, :host, 'held', :held_for, :depth, :parent, :role) ON CONFLICT DO NOTHING"""
_HAS_PENDING_PROBE = f"""EXISTS (SELECT 1 FROM _probes p JOIN _frontier target ON target.id = p.target_id
                                 WHERE p.page_id = _frontier.id AND target.state IN {PENDING})"""


class Frontier:
    def __init__(self, session: Session, crawl_id: int, hosts: Hosts) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._hosts = hosts
        self.known_ids: Cache[str, int] = Cache()

    def add(self, urls: Mapping[str, HeldFor], parent: Entry | None, role: str = "page") -> dict[str, int]:
        """Gives the id of each URL. Those that are new start as held, for the reason given."""
        if not urls:
            return {}
        origin = {"depth": parent.depth + 1, "parent": parent.id} if parent else {"depth": 0, "parent": None}
        rows = [
            {"crawl": self._crawl_id, "url": url, "host": self._hosts.id_of(url), "held_for": why, **origin}
            for url, why in urls.items()
        ]
        self._session.run_many(_ADD, [row | {"role": role} for row in rows])
        sql = "SELECT url, id FROM _frontier WHERE url IN :values AND crawl_id = :crawl"
        sql += " AND role = 'sitemap'" if role == "sitemap" else " AND role != 'sitemap'"
        ids: dict[str, int] = dict(self._session.tuples_among(sql, urls, crawl=self._crawl_id))
        for url, entry_id in ids.items() if role == "page" else ():
            self.known_ids[url] = entry_id
        return ids

    def get(self, entry_id: int) -> Entry:
        """Like every row that may be saved again, it is locked until the transaction ends."""
        return self._select(f"id = :id {_LOCKED}", id=entry_id)[0]

    def get_many(self, ids: Iterable[int], *, skip_locked: bool = False) -> dict[int, Entry]:
        sql = f"{_SELECT} id IN :values ORDER BY id {_LOCKED}{' SKIP LOCKED' * skip_locked}"
        return {row[0]: Entry(*row) for row in self._session.tuples_among(sql, ids)}

    def owner(self, entry: Entry) -> Entry:
        """The row that has, or will have, the page at this one's URL."""
        while entry.same_as_id is not None:
            entry = self.get(entry.same_as_id)
        return entry

    def best_on(self, host_id: int, floor: float) -> Entry | None:
        """None if another worker has locked all that reach `floor`."""
        where = f"""host_id = :host AND state = 'queued' AND priority >= :floor
                    ORDER BY priority DESC, id LIMIT 1 {_LOCKED} SKIP LOCKED"""
        return next(iter(self._select(where, host=host_id, floor=floor)), None)

    def save(self, *entries: Entry) -> None:
        self._session.run_many(_SAVE, [{**vars(entry), "priority": entry.priority} for entry in entries])
        self._hosts.touch(entry.host_id for entry in entries if entry.state not in ("done", "waiting"))

    def save_ranks(self, *entries: Entry) -> None:
        """Cheaper than `save`, for entries in which nothing else has changed."""
        self._session.run_many(_SAVE_RANK, [{**vars(entry), "priority": entry.priority} for entry in entries])
        self._hosts.touch(entry.host_id for entry in entries if entry.state == "queued")

    def seeds(self) -> list[Entry]:
        return self._select("crawl_id = :crawl AND is_seed ORDER BY id")

    def has_pending_seeds(self) -> bool:
        where = f"crawl_id = :crawl AND is_seed AND state IN {PENDING} ORDER BY id DESC LIMIT 1"
        return bool(self._select(where))

    def waiting_ids(self, *, ready_only: bool) -> list[int]:
        """A waiting page is ready when none of its probes is still to be answered."""
        ready = f"AND NOT {_HAS_PENDING_PROBE}" if ready_only else ""
        sql = f"SELECT id FROM _frontier WHERE crawl_id = :crawl AND state = 'waiting' {ready} ORDER BY id"
        return [row[0] for row in self._session.rows(sql, crawl=self._crawl_id)]

    def has_pending_probes(self) -> bool:
        return bool(self._select(f"crawl_id = :crawl AND state = 'waiting' AND {_HAS_PENDING_PROBE} LIMIT 1"))

    def add_probes(self, page_id: int, target_ids: Iterable[int]) -> None:
        sql = "INSERT INTO _probes (page_id, target_id) VALUES (:page, :target) ON CONFLICT DO NOTHING"
        self._session.run_many(sql, [{"page": page_id, "target": target} for target in target_ids])

    def probe_ids(self, page_id: int) -> list[int]:
        sql = "SELECT target_id FROM _probes WHERE page_id = :page"
        return [row[0] for row in self._session.rows(sql, page=page_id)]

    def reopen(self, *, failed_seeds: bool) -> None:
        """Give another chance to what an earlier run could not do."""
        self._update("state = 'queued', held_for = NULL", "wanted AND held_for IN ('robots', 'unreachable')")
        if failed_seeds:
            self._update(
                "state = 'queued', tries = 0, redirects = 0",
                """is_seed AND state = 'done' AND same_as_id IS NULL AND EXISTS (
                   SELECT 1 FROM _fetches f WHERE f.id = _frontier.id AND COALESCE(f.status, 599) >= 400)""",
            )
        # These were judged without their probes, as the budget had run out.
        self._update(
            "state = 'waiting'",
            f"state = 'done' AND id IN (SELECT page_id FROM _probes) AND {_HAS_PENDING_PROBE}",
        )
        self._hosts.touch_all()

    def forget_plan(self) -> None:
        """Want nothing but the seeds, so that stored pages can be expanded again under other rules."""
        self._update("wanted = is_seed, expanded = FALSE, votes = 0, support = 0", "wanted")
        self._update(
            "state = 'held', held_for = 'topic'", "state = 'queued' AND NOT (is_seed OR awaited OR paid)"
        )
        self._hosts.touch_all()

    def _select(self, where: str, **parameters: Any) -> list[Entry]:
        return [
            Entry(*row) for row in self._session.tuples(_SELECT + where, crawl=self._crawl_id, **parameters)
        ]

    def _update(self, changes: str, where: str) -> None:
        sql = f"UPDATE _frontier SET {changes} WHERE crawl_id = :crawl AND {where}"
        self._session.run(sql, crawl=self._crawl_id)
