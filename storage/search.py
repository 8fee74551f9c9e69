"""Full-text search. A crawl only notes which pages are new, and a search first adds them to the index."""

import re
import threading
import time
import unicodedata
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from typing import Any

from sqlalchemy import ColumnElement, delete, func, insert, select

from classifier.errors import InputError
from storage.dialects.base import Phrase
from storage.session import Session
from storage.sql import AnySelect, OrderedJoin, among
from storage.store import Store
from storage.tables import fetches, id_of_crawl, indexed, pages, unindexed, workers

_SECONDS_LEFT_TO_WRITERS = 0.12
"""A writer that waits for the store tries again ten times a second."""

_SECONDS_OF_WORK = 1.0
_BATCH = 250
_MAX_WORDS = 200
# Thai, Lao, Burmese, Khmer, Han, kana and Hangul. Each character is indexed alone, and a word is a phrase.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f]+"
)
_INVISIBLE = re.compile("[\u00ad\u200c\u200d\u2060\ufe0e\ufe0f]")
_QUOTED_OR_BARE = re.compile(r'["“”]([^"“”]*)["“”]|([^\s"“”]+)')


def parse_search(typed: str) -> list[Phrase]:
    """Quotes make a phrase, and a closing * a prefix. Nothing else has a special meaning."""
    phrases = []
    for quoted, bare in _QUOTED_OR_BARE.findall(typed):
        text = _searchable(quoted or bare)
        words = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text).split()
        if words:
            phrases.append(Phrase(tuple(words), is_prefix=bare.endswith("*")))
    if not phrases:
        raise InputError(f"There is no word to search for in {typed[:80]!r}.")
    if sum(len(phrase.words) for phrase in phrases) > _MAX_WORDS:
        raise InputError(f"A search can have at most {_MAX_WORDS} words.")
    return phrases


def count_unindexed(store: Store, crawl: str | int) -> int:
    with store.session() as session:
        return int(session.execute(_unindexed(func.count(), crawl)).scalar_one())


def update_index(session: Session, crawl: str | int, goes_on: Callable[[], bool] = lambda: True) -> None:
    """In short transactions, so that a running crawl goes on and an interruption loses little.

    `goes_on` is asked before each of them.
    """
    ids = list(session.execute(_unindexed(unindexed.c.page_id, crawl)).scalars())
    for start in range(0, len(ids), _BATCH):
        if start and _keeps_a_crawl_waiting(session):
            time.sleep(_SECONDS_LEFT_TO_WRITERS)
        if not goes_on():
            return
        with session.transaction():
            _index(session, ids[start : start + _BATCH])


def drop_outdated_texts(session: Session) -> None:
    """SQLite's index keeps no texts, so it can forget one only by starting again."""
    if session.execute(select(indexed.c.id).where(indexed.c.page_id.is_(None)).limit(1)).first():
        current = select(indexed.c.page_id).where(indexed.c.page_id.is_not(None))
        session.execute(insert(unindexed).from_select(["page_id"], current))
        session.execute(delete(indexed))
        for statement in session.dialect.full_text.CLEAR_TEXTS:
            session.execute(statement)


class Indexer:
    """Brings the index up to date in the background. Call it from one thread."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._closed = threading.Event()
        # Two, so that a small crawl need not wait for a large one.
        self._threads = ThreadPoolExecutor(2, "indexer")
        self._jobs: dict[str, Future[None]] = {}

    def update(self, crawl: str) -> Future[None]:
        """The job that is under way for this crawl, or a new one. A job that failed is given once more."""
        job = self._jobs.pop(crawl, None)
        if job and job.done() and job.exception():
            return job
        if job is None or job.done():
            job = self._threads.submit(self._update, crawl)
        self._jobs[crawl] = job
        return job

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _update(self, crawl: str) -> None:
        rested_at = time.monotonic()

        def goes_on() -> bool:
            nonlocal rested_at
            # The rest lets other writers in, such as a crawl that starts.
            if time.monotonic() - rested_at > _SECONDS_OF_WORK:
                self._closed.wait(_SECONDS_LEFT_TO_WRITERS)
                rested_at = time.monotonic()
            return not self._closed.is_set()

        with self._store.session() as session:
            update_index(session, crawl, goes_on)


def _unindexed(value: ColumnElement[Any], crawl: str | int) -> AnySelect:
    noted = OrderedJoin(unindexed, fetches, fetches.c.id == unindexed.c.page_id)
    return select(value).select_from(noted).where(fetches.c.crawl_id == id_of_crawl(crawl))


def _keeps_a_crawl_waiting(session: Session) -> bool:
    return not session.dialect.runs_writers_at_once and bool(session.execute(select(workers)).first())


def _index(session: Session, page_ids: list[int]) -> None:
    # Another search may have taken some of them meanwhile, and a crawl may be changing some.
    is_given = among(unindexed.c.page_id, "ids")
    free = select(unindexed).where(is_given).with_for_update(skip_locked=True)
    taken = {"ids": session.execute(free, {"ids": page_ids}).scalars().all()}
    session.execute(delete(unindexed).where(is_given), taken)
    texts = select(*pages.c["id", "title", "text"]).where(among(pages.c.id, "ids")).order_by(pages.c.id)
    ids = count((session.execute(select(func.max(indexed.c.id))).scalar() or 0) + 1)
    full_text = session.dialect.full_text
    entries, rows = [], []
    for page_id, title, text in session.execute(texts, taken):
        entries.append({"id": (text_id := next(ids)), "page_id": page_id})
        rows.append({"id": text_id, **full_text.text_parameters(_searchable(title), _searchable(text))})
    if rows:
        session.execute(insert(indexed), entries)
        for statement in full_text.ADD_TEXT:
            session.execute(statement, rows)


def _searchable(text: str) -> str:
    if text.isascii():
        return text
    # NFKC would join ™ to its word, as letters.
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text).replace("™", " ")).casefold()
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", text)
