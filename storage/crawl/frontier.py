"""Every URL that a crawl has seen, followed or not."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    CursorResult,
    Executable,
    bindparam,
    case,
    exists,
    false,
    func,
    select,
    update,
)

from classifier.urls import looks_like_pdf
from storage.crawl.cache import CacheDraft
from storage.crawl.changes import PatternSweep
from storage.crawl.hosts import Hosts
from storage.crawl.rows import PENDING, FrontierRow, HeldFor, Role, State, move, spelling_of
from storage.session import Session
from storage.sql import among, constant
from storage.tables import fetches, frontier, hosts, probes, verdicts
from storage.views import NOT_HTML

_ROWS_KEPT = 5000
_c = frontier.c


def is_in(state: State) -> ColumnElement[bool]:
    """The state is spelt out, so that the partial index on it is used."""
    return _c.state == constant(state)


_IN_CRAWL = _c.crawl_id == bindparam("crawl")
_ROWS = select(*(_c[name] for name in FrontierRow._fields))
_BY_ID = {
    skips: _ROWS.where(among(_c.id, "ids")).order_by(_c.id).with_for_update(skip_locked=skips)
    for skips in (False, True)
}
_BEST_ON_HOST = (
    _ROWS.where(_c.host_id == bindparam("host"), is_in("queued"), _c.priority >= bindparam("floor"))
    .order_by(_c.priority.desc(), _c.id)
    .limit(bindparam("most"))
    .with_for_update(skip_locked=True)
)
_IDS = select(_c.url, _c.id, _c.role).where(among(_c.url, "urls"), _IN_CRAWL)
_SAVE = update(frontier).where(_c.id == bindparam("row"))
_target = frontier.alias("target")
_HAS_PENDING_PROBE = exists().where(
    probes.c.page_id == _c.id,
    _target.c.id == probes.c.target_id,
    _target.c.state.in_([constant(state) for state in PENDING]),
)
_WAITING = select(_c.id).where(_IN_CRAWL, is_in("waiting")).order_by(_c.id)
_READY = _WAITING.where(~_HAS_PENDING_PROBE)
_NEXT_RETRY_AT = select(func.min(_c.retry_at)).where(_IN_CRAWL, is_in("deferred"))

# Most changes touch only a row's rank, or only its progress. Writing just those spares the other indexes.
_RANK = slice(FrontierRow._fields.index("affinity"), FrontierRow._fields.index("state"))
_PROGRESS = slice(_RANK.stop, FrontierRow._fields.index("role"))


class Discovery(NamedTuple):
    """How a URL came to be known."""

    held_for: HeldFor = "topic"
    parent: FrontierRow | None = None
    first_seen_at: str | None = None
    """For a document."""


class Frontier:
    """A row that is read stays locked. Saved rows gather here, until a statement needs them written."""

    def __init__(self, session: Session, crawl_id: int, hosts: Hosts, ids: CacheDraft[str]) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._hosts = hosts
        self._ids = ids
        self._rows: dict[int, FrontierRow] = {}
        self._as_stored: dict[int, FrontierRow] = {}
        """The rows that have changed since they were last written, as they were then."""

    def known_ids(self, urls: Iterable[str]) -> dict[str, int]:
        """Of the pages among them that this worker remembers. It costs no statement."""
        return self._ids.find(urls)

    def register(self, urls: Mapping[str, Discovery], role: Role = "page") -> dict[str, int]:
        """Gives the id of each URL. Those that are new start as held."""
        if not urls:
            return {}
        host_ids = self._hosts.ids_of(urls)
        rows = [
            {
                "crawl_id": self._crawl_id,
                "url": url,
                "role": role,
                "host_id": host_ids[url],
                "state": "held",
                "held_for": held_for,
                "depth": parent.depth + 1 if parent else 0,
                "parent_id": parent.id if parent else None,
                "first_seen_at": first_seen_at,
                "spelling": spelling_of(url),
            }
            for url, (held_for, parent, first_seen_at) in urls.items()
        ]
        self._session.insert_new(frontier, rows)
        found = self._session.execute(_IDS, {"crawl": self._crawl_id, "urls": urls}).all()
        ids = {url: row_id for url, row_id, its in found if (its == "sitemap") == (role == "sitemap")}
        if role == "page":
            self._ids.add(ids)
        return ids

    def rows(self, ids: Iterable[int], *, skip_locked: bool = False) -> dict[int, FrontierRow]:
        """With the rows that redirects have joined them to."""
        known, rows, wanted = self._rows, {}, set(ids)
        while wanted:
            if unknown := wanted.difference(known):
                self._keep(self._session.execute(_BY_ID[skip_locked], {"ids": unknown}))
            found = {row_id: known[row_id] for row_id in wanted if row_id in known}
            rows.update(found)
            wanted = {row.same_as_id for row in found.values() if row.same_as_id}.difference(rows)
        return rows

    def seeds(self) -> list[FrontierRow]:
        return self._keep(self._read(_ROWS.where(_IN_CRAWL, _c.is_seed).order_by(_c.id)))

    def best_on(self, host_id: int, floor: float, most: int) -> list[FrontierRow]:
        """Rows that other workers have locked are passed over."""
        return self._keep(self._read(_BEST_ON_HOST, host=host_id, floor=floor, most=most))

    def best_queued_ids(self, most: int) -> list[int]:
        self.flush()
        self._hosts.flush()
        with_work = select(hosts.c.id).where(
            hosts.c.crawl_id == self._crawl_id, hosts.c.best_priority.is_not(None)
        )
        best_hosts = with_work.order_by(hosts.c.best_priority.desc()).limit(most)
        best = select(_c.id).where(is_in("queued"), _c.host_id.in_(best_hosts))
        return list(self._session.execute(best.order_by(_c.priority.desc()).limit(most)).scalars())

    def waiting_ids(self, *, ready_only: bool) -> list[int]:
        """A waiting page is ready when none of its probes is still to be answered."""
        return list(self._read(_READY if ready_only else _WAITING).scalars().all())

    def has_pending_probes(self) -> bool:
        return bool(self._read(_WAITING.where(_HAS_PENDING_PROBE).limit(1)).first())

    def count_seeds(self, most: int) -> int:
        seeds = select(_c.id).where(_IN_CRAWL, _c.is_seed).limit(most).subquery()
        return int(self._read(select(func.count()).select_from(seeds)).scalar_one())

    def probe_ids(self, page_ids: Collection[int]) -> list[int]:
        theirs = select(probes.c.target_id).where(among(probes.c.page_id, "ids"))
        return list(self._session.execute(theirs, {"ids": page_ids}).scalars())

    def has_pending_seeds(self) -> bool:
        pending = select(_c.id).where(_IN_CRAWL, _c.is_seed, _c.state.in_(PENDING))
        return bool(self._read(pending.order_by(_c.id.desc()).limit(1)).first())

    def has_leases(self) -> bool:
        return bool(self._read(select(_c.id).where(_IN_CRAWL, is_in("leased")).limit(1)).first())

    def count_tried(self, pattern: int, most: int) -> int:
        """The wanted URLs of a pattern that were requested or refused."""
        tried = select(_c.id).where(
            _c.pattern == pattern, _IN_CRAWL, _c.wanted, _c.state.in_(("done", "held"))
        )
        return len(self._read(tried.limit(most)).all())

    def save(self, rows: Mapping[int, FrontierRow]) -> None:
        """They must have been read in this transaction."""
        for row_id, row in rows.items():
            self._as_stored.setdefault(row_id, self._rows[row_id])
            self._rows[row_id] = row

    def trim(self) -> None:
        """Call it between steps: rows that were read before may then have to be read again."""
        if len(self._rows) > _ROWS_KEPT:
            self._forget_rows()

    def add_probes(self, pairs: Iterable[tuple[int, int]]) -> None:
        self._session.insert_new(probes, [{"page_id": page, "target_id": target} for page, target in pairs])

    def flush(self) -> None:
        if not self._as_stored:
            return
        by_columns: defaultdict[tuple[int, int | None], list[dict[str, Any]]] = defaultdict(list)
        host_ids: set[int] = set()
        for row_id, before in self._as_stored.items():
            if (row := self._rows[row_id]) == before:
                continue
            part = _changed_part(before, row)
            values = dict(
                zip(row._fields[part], tuple(row)[part], strict=True), row=row_id, priority=row.priority
            )
            by_columns[part.start, part.stop].append(values)
            host_ids.update(each.host_id for each in (before, row) if each.state == "queued")
        for rows in by_columns.values():
            self._session.execute(_SAVE, rows)
        self._hosts.touch(host_ids)
        self._as_stored = {}

    def requeue_due(self, now: float) -> float | None:
        """Queue the deferred rows whose time has come. Gives the time of the next one."""
        first: float | None = self._read(_NEXT_RETRY_AT).scalar()
        if first is None or first > now:
            return first
        self.move_all("deferred", "queued", _c.retry_at <= now, retry_at=None)
        return self.requeue_due(now)

    def requeue_leases(self, but_of_workers: Collection[str]) -> None:
        self.move_all("leased", "queued", _c.worker_id.not_in(but_of_workers))

    def requeue_own_leases(self, worker_id: str, but_ids: Collection[int]) -> None:
        self.move_all("leased", "queued", _c.worker_id == worker_id, _c.id.not_in(but_ids))

    def pardon(self, ids: Collection[int]) -> None:
        """Give rows their tries back. Those that had run out of them are queued again."""
        self._change_all(_c.id.in_(ids), tries=0)
        self.move_all("deferred", "queued", _c.id.in_(ids), retry_at=None)
        self.move_all("done", "queued", _c.id.in_(ids), _failed_from(408), retry_at=None)

    def requeue_unreachable(self, host_id: int) -> None:
        self.move_all("held", "queued", _c.host_id == host_id, _c.wanted, _c.held_for == "unreachable")

    def reopen(self, *, failed_seeds: bool) -> None:
        """Give another chance to what an earlier run could not do."""
        self.move_all("held", "queued", _c.wanted, _c.held_for.in_(("robots", "unreachable")))
        if failed_seeds:
            failed = _c.is_seed, _c.same_as_id.is_(None), _failed_from(400)
            self.move_all("done", "queued", *failed, tries=0, redirects=0)
        # These were judged without their probes, as the budget had run out.
        self.move_all("done", "waiting", _c.id.in_(select(probes.c.page_id)), _HAS_PENDING_PROBE)
        self._hosts.touch_all()

    def requeue_unauthorised(self, login_reason: str, is_sign_in: Callable[[str], bool]) -> None:
        """For a run that has a login, which an earlier one may have lacked.

        The pages were refused, or sent to a form: one with `login_reason`, or one that is out of bounds.
        """
        was_refused = exists().where(fetches.c.id == _c.id, fetches.c.status.in_((401, 403)))
        self.move_all("done", "queued", _c.wanted, _c.is_stale.is_(None), was_refused, tries=0, redirects=0)
        forms = select(fetches.c.id).where(
            fetches.c.crawl_id == self._crawl_id,
            verdicts.c.id == fetches.c.id,
            verdicts.c.reason == login_reason,
        )
        sent_away = select(_c.id, _c.redirect_url).where(
            _IN_CRAWL, is_in("held"), _c.redirect_url.is_not(None)
        )
        ids = [row.id for row in self._read(sent_away) if is_sign_in(row.redirect_url)]
        ids += self._read(forms).scalars()
        if not ids:
            return
        there = among(func.coalesce(_c.same_as_id, _c.id), "ids")
        rows = self._keep(self._read(_ROWS.where(_IN_CRAWL, _c.state.in_(("done", "held")), there), ids=ids))
        host_ids = self._hosts.ids_of(row.url for row in rows)
        for row in rows:
            if row.paid and row.wanted:
                again = row.sent_to(row.url, host_ids[row.url])
                self.save({row.id: again.moved("queued", same_as_id=None, tries=0, redirects=0)})
            elif row.same_as_id and not row.paid:
                self.save({row.id: row.unjoined()})

    def requeue_turned_away(self, host_limit: int | None) -> None:
        """For a new run: queue what waited for a parked site, or for a host that now has room."""
        with_room = select(hosts.c.id).where(
            hosts.c.crawl_id == self._crawl_id, hosts.c[self._hosts.share] < (host_limit or 2**62)
        )
        has_room = (_c.held_for == "host-limit") & _c.host_id.in_(with_room)
        self.move_all("held", "queued", _c.wanted, (_c.held_for == "parked") | has_room)

    def reopen_documents(self, may_be_read: Callable[[str | None], bool]) -> None:
        """For a crawl that reads documents from now on. `may_be_read` is asked about a media type."""
        held = select(_c.id, _c.url).where(_IN_CRAWL, _c.held_for == "document")
        pdfs = [row.id for row in self._read(held) if looks_like_pdf(row.url)]
        dropped = select(fetches.c.id, fetches.c.content_type).where(
            fetches.c.crawl_id == self._crawl_id, fetches.c.skipped_for.contains(NOT_HTML)
        )
        again = [
            row.id for row in self._read(dropped) if not row.content_type or may_be_read(row.content_type)
        ]
        self.save({key: row.moved("held", "topic") for key, row in self.rows(pdfs).items()})
        done = (row for row in self.rows(again).values() if row.state == "done")
        self.save({row.id: row.moved("queued", tries=0) for row in done})

    def sweep(self, sweep: PatternSweep) -> None:
        unfetched = _c.pattern == sweep.pattern, _c.paid == false(), ~_c.is_seed, ~_c.awaited
        if sweep.action == "cut":
            self.move_all("queued", "held", *unfetched, ~_c.vouched, held_for="trap")
        elif sweep.action == "reopen":
            self.move_all("held", "queued", *unfetched, _c.held_for == "trap", _c.wanted)
        else:
            damping = _c.damping * sweep.factor
            self._change_all(*unfetched, damping=damping, priority=_c.lift + _c.rank * damping)

    def forget_plan(self) -> None:
        """Want nothing but the seeds, so that stored pages can be expanded again under other rules."""
        self._change_all(_c.wanted, wanted=_c.is_seed, expanded=False, votes=0, support=0)
        self.move_all("queued", "held", ~_c.is_seed, ~_c.awaited, ~_c.paid, held_for="topic")

    def forget_ranks(self) -> None:
        """A rank only rises, so those of another topic must go. A fetched URL keeps the one that chose it."""
        priority = case((_c.is_seed | _c.awaited, _c.priority), else_=_c.lift)
        self._change_all(~_c.paid, affinity=0, votes=0, support=0, rank=0, priority=priority)

    def held_for(self, reasons: Collection[HeldFor]) -> dict[int, HeldFor]:
        self.flush()
        held = select(_c.id, _c.held_for).where(_IN_CRAWL, _c.held_for.in_(reasons))
        return dict(self._session.execute(held, {"crawl": self._crawl_id}).all())

    def move_all(
        self,
        source: State,
        target: State,
        *conditions: ColumnElement[bool],
        held_for: HeldFor | None = None,
        **values: Any,
    ) -> None:
        self._change_all(is_in(source), *conditions, **move(source, target, held_for), **values)

    def _change_all(self, *conditions: ColumnElement[bool], **values: Any) -> None:
        self._forget_rows()
        where = _c.crawl_id == self._crawl_id, *conditions
        # SQLite has RETURNING only from 3.35.
        if host_ids := self._session.execute(select(_c.host_id).where(*where).distinct()).scalars().all():
            # Only on those hosts, as another worker may have changed a row of another meanwhile.
            changes = update(frontier).where(*where, among(_c.host_id + constant(0), "hosts")).values(values)
            self._session.execute(changes, {"hosts": host_ids})
            self._hosts.touch(host_ids)

    def _read(self, statement: Executable, **parameters: Any) -> CursorResult[Any]:
        self.flush()
        return self._session.execute(statement, {"crawl": self._crawl_id, **parameters})

    def _keep(self, found: CursorResult[Any]) -> list[FrontierRow]:
        rows = list(map(FrontierRow._make, found.all()))
        self._rows.update({row.id: row for row in rows})
        return rows

    def _forget_rows(self) -> None:
        self.flush()
        self._rows = {}


def _changed_part(before: FrontierRow, after: FrontierRow) -> slice:
    if before[_PROGRESS.stop :] == after[_PROGRESS.stop :]:
        if before[_PROGRESS] == after[_PROGRESS]:
            return _RANK
        if before[_RANK] == after[_RANK]:
            return _PROGRESS
    return slice(_RANK.start, None)


def _failed_from(status: int) -> ColumnElement[bool]:
    return exists().where(fetches.c.id == _c.id, func.coalesce(fetches.c.status, 599) >= status)
