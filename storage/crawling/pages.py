"""What came of each request: the fetch, the page with its links, and the verdict."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from classifier.page import Link, Page
from classifier.verdict import Verdict
from storage.crawling.cache import Cache
from storage.crawling.entry import Entry
from storage.records import pack_page, unpack_page
from storage.session import Session, timestamp


def _upsert(table: str, changing: str, fixed: str = "") -> str:
    names = f"id {changing} {fixed}".split()
    return f"""INSERT INTO {table} ({", ".join(names)}) VALUES ({", ".join(f":{name}" for name in names)})
               ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in changing.split())}"""


_SAVE_FETCH = _upsert(
    "_fetches",
    "final_url status error content_type skipped_for duplicate_of_id fetched_at",
    fixed="crawl_id first_seen_at",
)
_UPDATE_FETCH = """UPDATE _fetches SET final_url = :final_url, status = :status, error = :error,
                   content_type = COALESCE(:content_type, content_type), skipped_for = :skipped_for,
                   fetched_at = :now, vanished_at = CASE WHEN :is_gone THEN COALESCE(vanished_at, :now) END
                   WHERE id = :id"""
_SAVE_PAGE = (
    _upsert("_pages", "title etag last_modified content_hash record text", fixed="changed_at")
    + ", changed_at = CASE WHEN _pages.text = :text THEN _pages.changed_at ELSE :changed_at END"
)
_SAVE_VERDICT = _upsert(
    "_verdicts",
    "category score relevance on_topic is_listing method lacks_probes reason model alternatives terms",
)
_ADD_LINK = """INSERT INTO _links (page_id, position, target_id, nofollow, anchor, context)
               VALUES (:page, :position, :target, :nofollow, :anchor, :context)"""
_ADD_MENU_LINK = """INSERT INTO _menu_links (host_id, target_id, nofollow, anchor)
                    VALUES (:host, :target, :nofollow, :anchor) ON CONFLICT DO NOTHING"""
_FIND_MENU_LINKS = """SELECT host_id, target_id, nofollow, anchor, id FROM _menu_links
                      WHERE host_id = :host AND target_id IN :values"""


@dataclass(frozen=True)
class Fetch:
    status: int | None = None
    error: str | None = None
    content_type: str | None = None
    skipped_for: str | None = None
    duplicate_of_id: int | None = None


class Validators(NamedTuple):
    etag: str | None
    last_modified: str | None


class LinkedPage(NamedTuple):
    page: Page
    target_ids: Mapping[str, int]
    """The frontier row of each link's URL."""


class Standing(NamedTuple):
    on_topic: bool
    lacks_probes: bool
    is_listing: bool = False


class Pages:
    def __init__(self, session: Session, crawl_id: int) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self.known_menu_links: Cache[tuple[int, int, bool, str], int] = Cache()

    def save_fetch(self, entry: Entry, fetch: Fetch) -> None:
        now = timestamp()
        self._session.run(
            _SAVE_FETCH,
            id=entry.id,
            crawl_id=self._crawl_id,
            final_url=entry.request_url,
            first_seen_at=now,
            fetched_at=now,
            **vars(fetch),
        )

    def update_fetch(self, entry: Entry, fetch: Fetch, *, is_gone: bool) -> None:
        """For a page that is stored already. Whether it is a copy depends on its text, and so stays."""
        values = {"id": entry.id, "final_url": entry.request_url, "now": timestamp(), "is_gone": is_gone}
        self._session.run(_UPDATE_FETCH, **values, **vars(fetch))

    def has_vanished(self, page_id: int) -> bool:
        return self._session.value("SELECT vanished_at FROM _fetches WHERE id = :id", id=page_id) is not None

    def validators(self, page_id: int) -> Validators:
        (row,) = self._session.tuples("SELECT etag, last_modified FROM _pages WHERE id = :id", id=page_id)
        return Validators(*row)

    def forget_validators(self, page_id: int) -> None:
        self._session.run("UPDATE _pages SET etag = NULL, last_modified = NULL WHERE id = :id", id=page_id)

    def save_page(
        self, entry: Entry, linked: LinkedPage, etag: str | None, last_modified: str | None
    ) -> None:
        page, ids = linked
        menu = self._menu_link_ids(entry.host_id, linked)
        self._session.run(
            _SAVE_PAGE,
            id=entry.id,
            title=page.title,
            text=page.text,
            record=pack_page(page, menu),
            content_hash=hashlib.sha256(f"{page.title}\n{page.text}".encode()).hexdigest()[:32],
            changed_at=timestamp(),
            etag=etag,
            last_modified=last_modified,
        )
        if entry.has_page:
            self._session.run("DELETE FROM _links WHERE page_id = :page", page=entry.id)
        rows = [
            {
                "page": entry.id,
                "position": position,
                "target": ids[link.url],
                "nofollow": link.nofollow,
                "anchor": link.anchor,
                "context": link.context,
            }
            for position, link in enumerate(page.links)
            if not link.in_menu
        ]
        self._session.run_many(_ADD_LINK, rows)

    def save_verdict(
        self, page_id: int, verdict: Verdict, relevance: float | None, standing: Standing
    ) -> None:
        self._session.run(
            _SAVE_VERDICT,
            id=page_id,
            category=verdict.category,
            score=verdict.score,
            relevance=relevance,
            method=verdict.method,
            reason=verdict.reason,
            model=verdict.model,
            alternatives=json.dumps([item._asdict() for item in verdict.alternatives], ensure_ascii=False),
            terms=json.dumps(verdict.terms, ensure_ascii=False),
            **standing._asdict(),
        )

    def standing(self, page_id: int) -> Standing | None:
        sql = "SELECT on_topic, lacks_probes, is_listing FROM _verdicts WHERE id = :id"
        rows = self._session.rows(sql, id=page_id)
        return Standing(*map(bool, rows[0])) if rows else None

    def relevance(self, page_id: int) -> float | None:
        found: float | None = self._session.value(
            "SELECT relevance FROM _verdicts WHERE id = :id", id=page_id
        )
        return found

    def load(self, page_id: int) -> LinkedPage:
        """The page as it was parsed, with its links in their order."""
        (stored,) = self._session.rows("SELECT title, text, record FROM _pages WHERE id = :id", id=page_id)
        page, menu_ids = unpack_page(*stored)
        targets = "l.target_id, u.url, l.anchor, l.nofollow FROM {} l JOIN _frontier u ON u.id = l.target_id"
        sql = f"SELECT l.id, {targets.format('_menu_links')} WHERE l.id IN :values"
        menu = {row.id: row for row in self._session.rows_among(sql, menu_ids)}
        sql = (
            f"SELECT l.position, l.context, {targets.format('_links')} WHERE page_id = :id ORDER BY position"
        )
        body = self._session.rows(sql, id=page_id)
        links = [
            Link(row.url, row.anchor, "", True, bool(row.nofollow)) for row in map(menu.__getitem__, menu_ids)
        ]
        for row in body:
            links.insert(row.position, Link(row.url, row.anchor, row.context, False, bool(row.nofollow)))
        return LinkedPage(page.with_links(links), {row.url: row.target_id for row in (*menu.values(), *body)})

    def load_without_links(self, page_ids: Iterable[int]) -> dict[int, Page]:
        """Those of the ids that have a page."""
        sql = "SELECT id, title, text, record FROM _pages WHERE id IN :values ORDER BY id"
        return {row[0]: unpack_page(*row[1:])[0] for row in self._session.rows_among(sql, page_ids)}

    def _menu_link_ids(self, host_id: int, linked: LinkedPage) -> list[int]:
        page, ids = linked
        keys = [(host_id, ids[link.url], link.nofollow, link.anchor) for link in page.links if link.in_menu]
        found = {key: self.known_menu_links.get(key, 0) for key in keys}
        if new := [key for key, link_id in found.items() if not link_id]:
            names = ("host", "target", "nofollow", "anchor")
            self._session.run_many(_ADD_MENU_LINK, [dict(zip(names, key, strict=True)) for key in new])
            for row in self._session.tuples_among(_FIND_MENU_LINKS, [key[1] for key in new], host=host_id):
                if row[:4] in found:
                    found[row[:4]] = self.known_menu_links[row[:4]] = row[4]
        return [found[key] for key in keys]
