"""What came of each request: the fetch, the page with its links, the verdict, and any WARC record."""

import json
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import Boolean, bindparam, case, delete, func, insert, null, select, true, update

from classifier.page import Link, Page
from classifier.verdict import Verdict
from storage.crawl.cache import CacheDraft
from storage.crawl.changes import Changes, Fetch, LinkedPage, PageStatus, PageVersion, Standing, Validators
from storage.crawl.rows import FrontierRow
from storage.files.warc.writer import Record
from storage.session import Session
from storage.sql import AnySelect, among
from storage.structure import pack_structure
from storage.tables import fetches, frontier, links, marks, menu_links, pages, probes, replies, verdicts

MenuKey = tuple[int, int, bool, str]
"""A menu link is stored once for its host: the host, the target, nofollow and the anchor."""

_MENU_KEY = ("host_id", "target_id", "nofollow", "anchor")
_FETCH_CHANGES = (*Fetch._fields, "final_url", "fetched_at")
_PAGE_CHANGES = tuple(column.name for column in pages.c if column.name not in ("id", "changed_at"))
_VERDICT_CHANGES = tuple(column.name for column in verdicts.c if column.name not in ("id", "was_on_topic"))

_PAGES = select(pages.c.id, pages.c.title, pages.c.text, pages.c.record).where(among(pages.c.id, "ids"))
_STRUCTURE = select(pages.c.structure).where(pages.c.id == bindparam("page"))
_BODY_LINKS = (
    select(
        links.c.position, links.c.target_id, frontier.c.url, links.c.anchor, links.c.context, links.c.nofollow
    )
    .join_from(links, frontier, frontier.c.id == links.c.target_id)
    .where(links.c.page_id == bindparam("page"))
    .order_by(links.c.position)
)
_MENU_LINKS = (
    select(
        menu_links.c.id, menu_links.c.target_id, frontier.c.url, menu_links.c.anchor, menu_links.c.nofollow
    )
    .join_from(menu_links, frontier, frontier.c.id == menu_links.c.target_id)
    .where(among(menu_links.c.id, "ids"))
)
_MENU_IDS = select(menu_links.c.id, *(menu_links.c[name] for name in _MENU_KEY)).where(
    among(menu_links.c.host_id, "hosts"), among(menu_links.c.target_id, "targets")
)
_STATUSES = (
    select(
        fetches.c.id,
        fetches.c.duplicate_of_id,
        fetches.c.vanished_at,
        marks.c.is_wanted,
        *(verdicts.c[name] for name in Standing._fields),
    )
    .outerjoin_from(fetches, verdicts, verdicts.c.id == fetches.c.id)
    .outerjoin(marks, marks.c.id == fetches.c.id)
    .where(among(fetches.c.id, "ids"))
)
_VALIDATORS = select(pages.c.id, pages.c.etag, pages.c.last_modified).where(among(pages.c.id, "ids"))
_CURRENT_VALIDATORS = _VALIDATORS.where(pages.c.structure.is_not(None))
_OUTDATED_VALIDATORS = _VALIDATORS.where(pages.c.structure.is_(None))
_ADD_LINKS = insert(links)
_REFETCH = (
    update(fetches)
    .where(fetches.c.id == bindparam("page"))
    .values(
        content_type=func.coalesce(bindparam("new_type"), fetches.c.content_type),
        vanished_at=case(
            (bindparam("is_gone", type_=Boolean), func.coalesce(fetches.c.vanished_at, bindparam("now"))),
            (bindparam("is_back", type_=Boolean), null()),
            else_=fetches.c.vanished_at,
        ),
    )
)


def pack_page(page: Page, menu: Sequence[int]) -> bytes:
    """Its title and text are stored in the open, and the rest compressed."""
    record = {name: value for name, value in page.to_record().items() if name not in ("title", "text")}
    # Records are small, and setting up the usual window costs more than compressing one.
    packer = zlib.compressobj(1, wbits=13, memLevel=4)
    data = json.dumps({"page": record, "menu": menu}, separators=(",", ":")).encode()
    return packer.compress(data) + packer.flush()


def unpack_page(title: str, text: str, packed: bytes) -> tuple[Page, list[int]]:
    """The page without its links, and the ids of its menu links."""
    data = json.loads(zlib.decompress(packed))
    return Page.from_record({**data["page"], "title": title, "text": text}), data["menu"]


def load_page(session: Session, page_id: int) -> LinkedPage:
    """The page as it was parsed, with its links in their order, but without its structure."""
    ((_, *stored),) = session.execute(_PAGES, {"ids": [page_id]})
    page, menu_ids = unpack_page(*stored)
    menu, ids = {}, {}
    for link_id, target_id, url, anchor, nofollow in session.execute(_MENU_LINKS, {"ids": menu_ids}):
        menu[link_id], ids[url] = Link(url, anchor, "", True, nofollow), target_id
    found = [menu[link_id] for link_id in menu_ids]
    for position, target_id, url, anchor, context, nofollow in session.execute(
        _BODY_LINKS, {"page": page_id}
    ):
        found.insert(position, Link(url, anchor, context, False, nofollow))
        ids[url] = target_id
    return LinkedPage(page.with_links(found), ids)


def load_structure(session: Session, page_id: int) -> bytes | None:
    """Still packed."""
    return session.execute(_STRUCTURE, {"page": page_id}).scalar()


class Pages:
    def __init__(self, session: Session, crawl_id: int, menu_ids: CacheDraft[MenuKey]) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._menu_ids = menu_ids

    def with_links(self, page_id: int) -> LinkedPage:
        return load_page(self._session, page_id)

    def without_links(self, ids: Collection[int]) -> dict[int, Page]:
        """Those of the ids that have a page, in order."""
        found = sorted(self._session.execute(_PAGES, {"ids": ids})) if ids else ()
        return {page_id: unpack_page(*stored)[0] for page_id, *stored in found}

    def statuses(self, ids: Collection[int]) -> dict[int, PageStatus]:
        found = self._session.execute(_STATUSES, {"ids": ids}).all() if ids else ()
        return {
            page_id: PageStatus(
                None if on_topic is None else Standing(relevance, on_topic, *rest),
                original_id is not None,
                vanished_at is not None,
                mark,
            )
            for page_id, original_id, vanished_at, mark, relevance, on_topic, *rest in found
        }

    def validators(self, ids: Collection[int]) -> dict[int, Validators]:
        """For a conditional request. An outdated page has none, as it must be read anew."""
        return self._validators(_CURRENT_VALIDATORS, ids)

    def outdated(self, ids: Collection[int]) -> dict[int, Validators]:
        """The pages that the first release stored, which took other text from a page, and no structure."""
        return self._validators(_OUTDATED_VALIDATORS, ids)

    def _validators(self, statement: AnySelect, ids: Collection[int]) -> dict[int, Validators]:
        found = self._session.execute(statement, {"ids": ids}) if ids else ()
        return {page_id: Validators(*pair) for page_id, *pair in found}

    def settle_records(self, *, may_change: bool) -> None:
        """By the verdicts as they are now. A reply stays held if they `may_change`, or its probes are out."""
        held = replies.c.crawl_id == self._crawl_id
        its_verdict = select(verdicts.c.id).where(verdicts.c.id == replies.c.id)
        self._session.execute(
            update(replies).where(held, its_verdict.where(verdicts.c.on_topic).exists()).values(is_due=True)
        )
        if may_change:
            return
        is_final = its_verdict.where(verdicts.c.relevance.is_not(None), ~verdicts.c.lacks_probes).exists()
        unanswered = select(probes.c.page_id).where(
            frontier.c.id == probes.c.target_id, frontier.c.state != "done"
        )
        self._session.execute(
            delete(replies).where(held, ~replies.c.is_due, is_final, replies.c.id.not_in(unanswered))
        )

    def take_due_records(self) -> Iterator[Record]:
        """Each is dropped once the next is asked for. The store holds them so that a kill loses none."""
        due = select(replies.c.id).where(replies.c.crawl_id == self._crawl_id, replies.c.is_due == true())
        for page_id in self._session.execute(due.order_by(replies.c.id)).scalars().all():
            record = select(replies.c.record_id, replies.c.record).where(replies.c.id == page_id)
            yield Record(*self._session.execute(record).one())
            self._session.execute(delete(replies).where(replies.c.id == page_id))

    def apply(self, changes: Changes, now: str) -> None:
        rows = changes.rows
        if changes.fetches or changes.refetches:
            self._save_fetches(changes, rows, now)
        if changes.pages:
            self._save_pages(changes.pages, rows, now)
        if changes.moved_pages:
            moved = update(pages).where(pages.c.id.in_(changes.moved_pages))
            self._session.execute(moved.values(etag=None, last_modified=None))
        judged = [_verdict_row(page_id, *pair) for page_id, pair in changes.verdicts.items()]
        self._session.upsert(verdicts, judged, _VERDICT_CHANGES)
        self._save_records(changes.records, changes.due_records)

    def _save_fetches(self, changes: Changes, rows: Mapping[int, FrontierRow], now: str) -> None:
        shared = {"crawl_id": self._crawl_id, "first_seen_at": now, "fetched_at": now}
        first = [
            {"id": row_id, "final_url": rows[row_id].request_url, **fetch._asdict(), **shared}
            for row_id, fetch in changes.fetches.items()
        ]
        self._session.upsert(fetches, first, _FETCH_CHANGES)
        # Whether a stored page is a copy depends on its text, and so stays.
        later = [
            {
                "page": row_id,
                "final_url": rows[row_id].request_url,
                "status": fetch.status,
                "error": fetch.error,
                "skipped_for": fetch.skipped_for,
                "fetched_at": now,
                "new_type": fetch.content_type,
                "is_gone": is_gone is True,
                "is_back": is_gone is False,
                "now": now,
            }
            for row_id, (fetch, is_gone) in changes.refetches.items()
        ]
        if later:
            self._session.execute(_REFETCH, later)

    def _save_pages(
        self, versions: Mapping[int, PageVersion], rows: Mapping[int, FrontierRow], now: str
    ) -> None:
        changed: list[dict[str, Any]] = []
        unchanged: list[dict[str, Any]] = []
        body_links: list[dict[str, Any]] = []
        menus = self._menus({page_id: version.linked for page_id, version in versions.items()}, rows)
        for page_id, (linked, validators, _, has_new_text) in versions.items():
            page, ids = linked
            (changed if has_new_text else unchanged).append(
                {
                    "id": page_id,
                    "title": page.title,
                    "text": page.text,
                    "record": pack_page(page, menus[page_id]),
                    "content_hash": "",
                    "changed_at": now,
                    "published_at": page.published_at or None,
                    "author": page.author or None,
                    "structure": pack_structure(page.structure, page.text),
                    **validators._asdict(),
                }
            )
            body_links += [
                {
                    "page_id": page_id,
                    "position": position,
                    "target_id": ids[url],
                    "nofollow": nofollow,
                    "anchor": anchor,
                    "context": context,
                }
                for position, (url, anchor, context, in_menu, nofollow) in enumerate(page.links)
                if not in_menu
            ]
        self._session.upsert(pages, changed, (*_PAGE_CHANGES, "changed_at"))
        self._session.upsert(pages, unchanged, _PAGE_CHANGES)
        if revised := [page_id for page_id, version in versions.items() if not version.is_first]:
            self._session.execute(delete(links).where(links.c.page_id.in_(revised)))
        if body_links:
            self._session.execute(_ADD_LINKS, body_links)

    def _menus(
        self, linked: Mapping[int, LinkedPage], rows: Mapping[int, FrontierRow]
    ) -> dict[int, list[int]]:
        """For each page, the ids of its menu links."""
        menus = {
            page_id: [
                (rows[page_id].host_id, ids[link.url], link.nofollow, link.anchor)
                for link in page.links
                if link.in_menu
            ]
            for page_id, (page, ids) in linked.items()
        }
        keys = dict.fromkeys(chain.from_iterable(menus.values()))
        found = self._menu_ids.find(keys)
        if new := [key for key in keys if key not in found]:
            self._session.insert_new(menu_links, [dict(zip(_MENU_KEY, key, strict=True)) for key in new])
            among_new = {"hosts": {key[0] for key in new}, "targets": {key[1] for key in new}}
            stored = {row[1:]: row[0] for row in self._session.execute(_MENU_IDS, among_new).all()}
            self._menu_ids.add(stored)
            found |= stored
        return {page_id: [found[key] for key in menu] for page_id, menu in menus.items()}

    def _save_records(self, records: Mapping[int, Record | None], due_ids: Collection[int]) -> None:
        held = [
            {
                "id": page_id,
                "crawl_id": self._crawl_id,
                "is_due": False,
                "record_id": each.id,
                "record": each.data,
            }
            for page_id, each in records.items()
            if each
        ]
        self._session.upsert(replies, held, ("is_due", "record_id", "record"))
        if dropped := [page_id for page_id, record in records.items() if record is None]:
            self._session.execute(delete(replies).where(replies.c.id.in_(dropped)))
        if due_ids:
            self._session.execute(update(replies).where(replies.c.id.in_(due_ids)).values(is_due=True))


def _verdict_row(page_id: int, verdict: Verdict, standing: Standing) -> dict[str, Any]:
    return {
        "id": page_id,
        "category": verdict.category,
        "score": verdict.score,
        "method": verdict.method,
        "reason": verdict.reason,
        "model": verdict.model,
        "kind": verdict.kind,
        "alternatives": json.dumps([item._asdict() for item in verdict.alternatives], ensure_ascii=False),
        "terms": json.dumps(verdict.terms, ensure_ascii=False),
        **standing._replace(language=verdict.language)._asdict(),
    }
