"""The revisions of a crawl's topic, and the sketches and marks that they are made from."""

import json
from collections.abc import Collection
from typing import Any

from sqlalchemy import Boolean, Select, bindparam, case, delete, func, insert, null, select, update

from storage.crawl.changes import Changes, SketchedPage, StoredRevision
from storage.crawl.rows import NEXT_PAGE
from storage.session import Session
from storage.sql import among
from storage.tables import (
    IS_FIND,
    WITH_VERDICTS,
    fetches,
    frontier,
    in_other_language,
    marks,
    revisions,
    sitemap_links,
    sketches,
    verdicts,
)

_SKETCHES = select(sketches.c.id, sketches.c.data).where(among(sketches.c.id, "ids"))
_SKETCHED = (
    select(
        *sketches.c["id", "data"],
        *verdicts.c["relevance", "on_topic", "language"],
        marks.c.is_wanted,
        frontier.c.is_seed | (frontier.c.expanded & (frontier.c.detour == NEXT_PAGE)),
    )
    .join_from(sketches, verdicts, verdicts.c.id == sketches.c.id)
    .join(frontier, frontier.c.id == sketches.c.id)
    .outerjoin(marks, marks.c.id == sketches.c.id)
    .where(among(sketches.c.id, "ids"))
)
_REJUDGE = update(verdicts).where(verdicts.c.id == bindparam("page"))
_NOW_ON_TOPIC = bindparam("is_on", type_=Boolean)
# The second crossing takes a page back to where it was at first.
_CROSS = _REJUDGE.values(
    on_topic=_NOW_ON_TOPIC,
    was_on_topic=case(
        (verdicts.c.was_on_topic == _NOW_ON_TOPIC, null()),
        else_=func.coalesce(verdicts.c.was_on_topic, verdicts.c.on_topic),
    ),
)


class Revisions:
    def __init__(self, session: Session, crawl_id: int) -> None:
        self._session = session
        self._crawl_id = crawl_id

    def latest(self, after: int = 0) -> StoredRevision | None:
        """None if there is none with a higher number than `after`."""
        newer = select(*revisions.c[StoredRevision._fields]).where(
            revisions.c.crawl_id == self._crawl_id, revisions.c.number > after
        )
        row = self._session.execute(newer.order_by(revisions.c.number.desc()).limit(1)).first()
        return StoredRevision(row.number, row.vectors, row.pages, json.loads(row.state)) if row else None

    def marks(self) -> dict[int, tuple[bool, bool]]:
        """Whether each page is wanted, and whether its mark teaches. The latest comes last."""
        found = select(*marks.c["id", "is_wanted", "teaches"]).where(marks.c.crawl_id == self._crawl_id)
        rows = self._session.execute(found.order_by(marks.c.marked_at, marks.c.id))
        return {page_id: (is_wanted, teaches) for page_id, is_wanted, teaches in rows}

    def sketched_ids(self) -> dict[int, bool]:
        """The pages that have a sketch, and whether each is a copy."""
        found = select(sketches.c.id, fetches.c.duplicate_of_id.is_not(None)).where(
            sketches.c.crawl_id == self._crawl_id, fetches.c.id == sketches.c.id
        )
        return dict(self._session.execute(found.order_by(sketches.c.id)).all())

    def count_sketches(self) -> int:
        count = select(func.count()).where(sketches.c.crawl_id == self._crawl_id)
        return int(self._session.execute(count).scalar_one())

    def unsketched_ids(self) -> list[int]:
        """Judged pages that have none, as those of the first release."""
        judged = self._judged(fetches.c.id).where(verdicts.c.relevance.is_not(None))
        return list(self._session.execute(judged.where(fetches.c.id.not_in(select(sketches.c.id)))).scalars())

    def ids_without_language(self) -> list[int]:
        """Judged pages that say too little to tell, or that an earlier release judged."""
        judged = self._judged(fetches.c.id).where(verdicts.c.relevance.is_not(None))
        return list(self._session.execute(judged.where(verdicts.c.language.is_(None))).scalars())

    def ids_fetched_from(self, urls: Collection[str]) -> list[int]:
        found = select(fetches.c.id).where(
            fetches.c.crawl_id == self._crawl_id, among(fetches.c.final_url, "urls")
        )
        return sorted(self._session.execute(found, {"urls": urls}).scalars()) if urls else []

    def sketches(self, ids: Collection[int]) -> dict[int, bytes]:
        return dict(self._session.execute(_SKETCHES, {"ids": ids}).all())

    def pages(self, ids: Collection[int]) -> list[SketchedPage]:
        return list(map(SketchedPage._make, self._session.execute(_SKETCHED, {"ids": ids}).all()))

    def listed_in_sitemaps(self, ids: Collection[int]) -> set[int]:
        listed = select(sitemap_links.c.id).where(among(sitemap_links.c.id, "ids"))
        return set(self._session.execute(listed, {"ids": ids}).scalars())

    def finds_and_misses(self, rescored_at: str) -> tuple[int, int]:
        """How many finds there are, and how many off-topic pages have been fetched since the last.

        A rescore or a mark that teaches may open new ground, so the count starts again there too.
        """
        finds = self._judged(func.count(), func.max(fetches.c.first_seen_at)).where(IS_FIND)
        count, found_at = self._session.execute(finds).one()
        taught = select(func.max(marks.c.marked_at)).where(
            marks.c.crawl_id == self._crawl_id, marks.c.teaches
        )
        since = max(found_at or "", self._session.execute(taught).scalar() or "", rescored_at)
        misses = self._judged(func.count()).where(
            ~verdicts.c.on_topic, verdicts.c.relevance.is_not(None), fetches.c.first_seen_at > since
        )
        return count, self._session.execute(misses).scalar_one()

    def has_find_beyond_seeds(self) -> bool:
        finds = self._judged(fetches.c.id).join(frontier, frontier.c.id == fetches.c.id)
        return self._session.execute(finds.where(IS_FIND, ~frontier.c.is_seed).limit(1)).first() is not None

    def nearest_the_line(self, line: float, languages: Collection[str], most: int) -> list[int]:
        """Of the unmarked pages that could be finds."""
        pages = self._judged(fetches.c.id).where(
            verdicts.c.relevance.is_not(None),
            fetches.c.id.not_in(select(marks.c.id)),
            ~in_other_language(languages),
        )
        is_no_find = verdicts.c.is_listing | fetches.c.duplicate_of_id.is_not(None)
        nearest = pages.order_by(is_no_find, func.abs(verdicts.c.relevance - line), fetches.c.id)
        return list(self._session.execute(nearest.limit(most)).scalars())

    def forget_crossings(self) -> None:
        """For a new topic, which judges every page afresh."""
        own = verdicts.c.id.in_(select(fetches.c.id).where(fetches.c.crawl_id == self._crawl_id))
        self._session.execute(update(verdicts).where(own).values(was_on_topic=None))

    def forget_sketches(self) -> None:
        self._session.execute(delete(sketches).where(sketches.c.crawl_id == self._crawl_id))

    def apply(self, changes: Changes, now: str) -> None:
        session, crawl_id = self._session, self._crawl_id
        rows = [{"id": key, "crawl_id": crawl_id, "data": data} for key, data in changes.sketches.items()]
        session.upsert(sketches, rows, ("data",))
        if changes.relevances:
            session.execute(
                _REJUDGE, [{"page": key, "relevance": each} for key, each in changes.relevances.items()]
            )
        if changes.crossed:
            session.execute(_CROSS, [{"page": key, "is_on": is_on} for key, is_on in changes.crossed.items()])
        if revision := changes.revision:
            values = revision._asdict() | {"state": json.dumps(revision.state)}
            session.execute(insert(revisions).values(crawl_id=crawl_id, created_at=now, **values))

    def _judged(self, *columns: Any) -> Select[Any]:
        judged = select(*columns).select_from(WITH_VERDICTS)
        return judged.where(fetches.c.crawl_id == self._crawl_id)
