"""What text a crawl has seen: by page, to find copies, and by URL pattern, to find traps."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import BigInteger, bindparam, delete, select, update

from storage.crawl.changes import Changes, Pattern
from storage.session import Session
from storage.sql import among
from storage.tables import fetches, patterns, text_keys

_CRAWL = bindparam("crawl", type_=BigInteger)
_SHARING = select(text_keys.c.text_key, text_keys.c.page_id).where(
    text_keys.c.crawl_id == _CRAWL, among(text_keys.c.text_key, "keys")
)
_DROP_KEY = delete(text_keys).where(
    text_keys.c.crawl_id == _CRAWL,
    text_keys.c.text_key == bindparam("key"),
    text_keys.c.page_id == bindparam("page"),
)
_STALE_RUNS = select(patterns.c.pattern, patterns.c.stale_run).where(
    patterns.c.crawl_id == _CRAWL, among(patterns.c.pattern, "keys")
)
_PATTERNS = _STALE_RUNS.add_columns(patterns.c.phrases)
_SET_ORIGINAL = update(fetches).where(fetches.c.id == bindparam("page"))


class Fingerprints:
    def __init__(self, session: Session, crawl_id: int) -> None:
        self._session = session
        self._crawl_id = crawl_id

    def pages_by_key(self, keys: Collection[int]) -> dict[int, list[int]]:
        found = defaultdict(list)
        for key, page_id in self._session.execute(_SHARING, {"crawl": self._crawl_id, "keys": keys}).all():
            found[key].append(page_id)
        return dict(found)

    def patterns(self, keys: Collection[int], *, with_phrases: bool = False) -> dict[int, Pattern]:
        """Of those that have had a page."""
        statement = _PATTERNS if with_phrases else _STALE_RUNS
        found = (
            self._session.execute(statement, {"crawl": self._crawl_id, "keys": keys}).all() if keys else ()
        )
        return {key: Pattern(*rest) for key, *rest in found}

    def apply(self, changes: Changes) -> None:
        session, crawl_id = self._session, self._crawl_id
        if changes.dropped_text_keys:
            dropped = [
                {"crawl": crawl_id, "key": key, "page": page} for key, page in changes.dropped_text_keys
            ]
            session.execute(_DROP_KEY, dropped)
        added = sorted(changes.added_text_keys)
        session.insert_new(
            text_keys, [{"crawl_id": crawl_id, "text_key": key, "page_id": page} for key, page in added]
        )
        if changes.originals:
            marks = [{"page": page, "duplicate_of_id": other} for page, other in changes.originals.items()]
            session.execute(_SET_ORIGINAL, marks)
        for former_id, original_id in changes.replaced_originals:
            copies = update(fetches).where(
                fetches.c.crawl_id == crawl_id,
                (fetches.c.id == former_id) | (fetches.c.duplicate_of_id == former_id),
            )
            session.execute(copies.values(duplicate_of_id=original_id))
        changed = [
            {"crawl_id": crawl_id, "pattern": key, **pattern._asdict()}
            for key, pattern in changes.patterns.items()
        ]
        session.upsert(patterns, changed, Pattern._fields)
