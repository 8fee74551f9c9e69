"""Full-text search. A crawl only notes which pages are new, and a search first adds them to the index."""

import re
import time
import unicodedata
from collections.abc import Callable
from itertools import count

from classifier.errors import InputError
from storage.dialects.base import Phrase
from storage.session import Session

SECONDS_LEFT_TO_WRITERS = 0.12
"""A writer that waits for the store tries again ten times a second."""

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


def unindexed_ids(session: Session, crawl: str) -> list[int]:
    sql = """SELECT q.page_id FROM _unindexed q CROSS JOIN _fetches f
             WHERE f.id = q.page_id AND f.crawl_id = (SELECT id FROM _crawls WHERE name = :crawl)"""
    return [row[0] for row in session.rows(sql, crawl=crawl)]


def update_index(session: Session, crawl: str, goes_on: Callable[[], bool] = lambda: True) -> None:
    """In short transactions, so that a running crawl goes on and an interruption loses little.

    `goes_on` is asked before each of them.
    """
    ids = unindexed_ids(session, crawl)
    for start in range(0, len(ids), _BATCH):
        if start and _keeps_a_crawl_waiting(session):
            time.sleep(SECONDS_LEFT_TO_WRITERS)
        if not goes_on():
            return
        with session.transaction():
            _index(session, ids[start : start + _BATCH])


def drop_outdated_texts(session: Session) -> None:
    """SQLite's index keeps no texts, so it can forget one only by starting again."""
    if session.value("SELECT id FROM _indexed WHERE page_id IS NULL LIMIT 1") is not None:
        session.run("INSERT INTO _unindexed SELECT page_id FROM _indexed WHERE page_id IS NOT NULL")
        session.run("DELETE FROM _indexed")
        session.run(session.dialect.full_text.CLEAR_TEXTS)


def _keeps_a_crawl_waiting(session: Session) -> bool:
    return not session.dialect.runs_writers_at_once and session.value("SELECT COUNT(*) FROM _workers") > 0


def _index(session: Session, page_ids: list[int]) -> None:
    # Another search may have taken some of them meanwhile, and a crawl may be changing some.
    sql = """DELETE FROM _unindexed WHERE page_id IN (
                 SELECT page_id FROM _unindexed WHERE page_id IN :values FOR UPDATE SKIP LOCKED)
             RETURNING page_id"""
    taken = [row.page_id for row in session.rows_among(sql, page_ids)]
    pages = session.rows_among("SELECT id, title, text FROM _pages WHERE id IN :values ORDER BY id", taken)
    ids = count(session.value("SELECT COALESCE(MAX(id), 0) + 1 FROM _indexed"))
    full_text = session.dialect.full_text
    rows = [
        {"id": next(ids), "page": page_id, **full_text.text_parameters(_searchable(title), _searchable(text))}
        for page_id, title, text in pages
    ]
    session.run_many("INSERT INTO _indexed (id, page_id) VALUES (:id, :page)", rows)
    session.run_many(full_text.ADD_TEXT, rows)


def _searchable(text: str) -> str:
    if text.isascii():
        return text
    # NFKC would join ™ to its word, as letters.
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text).replace("™", " ")).casefold()
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", text)
