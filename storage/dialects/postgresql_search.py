"""Full-text search in PostgreSQL, made to find the same pages as in SQLite.

Words are split and stemmed here, as the server's way depends on its locale and drops common words.
A tsvector forgets positions in a long text, so phrases are checked against the stems in their order.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from typing import Any

import Stemmer
from sqlalchemy import ColumnElement, FromClause, TextClause, and_, bindparam, column, func, table, text
from sqlalchemy.types import NullType

from storage.dialects.base import Phrase
from storage.tables import indexed

# A tsvector holds 1 MB, a word of it 2 KB, and 256 positions for each word.
_MAX_VECTOR_BYTES = 1_000_000
_MAX_WORD_LENGTH = 200
_MAX_POSITIONS = 64
_LAST_POSITION = 16383
_SHORTEST_TO_STEM = 3

# The first migration runs these, so a change needs a migration of its own.
SEARCH_SCHEMA = (
    """CREATE TABLE _search (id BIGINT PRIMARY KEY REFERENCES _indexed ON DELETE CASCADE,
                             vector TSVECTOR NOT NULL, stems TEXT COLLATE "C" NOT NULL)""",
    "CREATE INDEX _search_by_word ON _search USING gin (vector)",
    # DO UPDATE locks the note, so that a search cannot take it and then index the former text.
    """CREATE FUNCTION _note_page() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
           IF TG_OP = 'DELETE' THEN
               DELETE FROM _unindexed WHERE page_id = old.id;
           ELSE
               INSERT INTO _unindexed VALUES (new.id) ON CONFLICT (page_id) DO UPDATE SET page_id = new.id;
           END IF;
           IF TG_OP != 'INSERT' THEN
               DELETE FROM _indexed WHERE page_id = old.id;
           END IF;
           RETURN NULL;
       END $$""",
    """CREATE TRIGGER _page_added_or_deleted AFTER INSERT OR DELETE ON _pages
       FOR EACH ROW EXECUTE FUNCTION _note_page()""",
    """CREATE TRIGGER _page_changed AFTER UPDATE OF title, text ON _pages
       FOR EACH ROW WHEN (new.title != old.title OR new.text != old.text) EXECUTE FUNCTION _note_page()""",
)
_SEARCH = table("_search", column("id"), column("vector"), column("stems"))


class PostgreSQLFullText:
    ADD_TEXT: tuple[TextClause, ...] = (
        text("INSERT INTO _search (id, vector, stems) VALUES (:id, :vector, :stems)"),
    )
    CLEAR_TEXTS: tuple[TextClause, ...] = (text("DELETE FROM _search"),)

    def text_parameters(self, title: str, text: str) -> Mapping[str, str]:
        parts = [make(part) for make in (_stems, _spellings) for part in (title, text)]
        entries = chain(_entries(*parts[:2]), _entries(*parts[2:]))
        return {"vector": _vector(entries), "stems": f" {' | '.join(map(' '.join, parts))} "}

    def matches(self, phrases: Collection[Phrase]) -> tuple[FromClause, ColumnElement[Any]]:
        terms, patterns = [], []
        for words, is_prefix in phrases:
            if keys := (_spellings if is_prefix else _stems)(" ".join(words)):
                terms += [f"'{key}'" for key in keys[:-1]] + [f"'{keys[-1]}'{':*' * is_prefix}"]
            if len(keys) > 1:
                patterns.append(f'"% {" ".join(keys)}{"" if is_prefix else " "}%"')
        is_match = and_(
            indexed.c.id == _SEARCH.c.id,
            _SEARCH.c.vector.bool_op("@@")(_parsed("all_words", " & ".join(terms), "tsquery")),
            _SEARCH.c.stems.like(func.all(_parsed("phrases", f"{{{','.join(patterns)}}}", "text[]"))),
        )
        any_word = _parsed("any_word", " | ".join(terms), "tsquery")
        rank = func.ts_rank(text("'{0.2, 0, 0, 1}'"), _SEARCH.c.vector, any_word, text("1"))
        return _SEARCH.join(indexed, is_match), -rank


def _parsed(name: str, value: str, kind: str) -> TextClause:
    """The parameter has no type of its own, so the server parses it once, and not for each row."""
    return text(f"CAST(:{name} AS {kind})").bindparams(bindparam(name, value, NullType()))


class _Folding(dict[int, str]):
    """For `str.translate`: it drops Latin accents, and makes a space of all that is no part of a word."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        if unicodedata.category(letter)[0] not in "LMN":
            folded = " "
        elif "\u0300" <= letter <= "\u036f":
            folded = ""
        else:
            base = unicodedata.normalize("NFD", letter)[0]
            folded = base.lower() if base.isascii() else letter
        self[code] = folded
        return folded


_FOLDING = _Folding()


def _stems(text: str) -> list[str]:
    words = text.translate(_FOLDING).split()
    stem = Stemmer.Stemmer("porter").stemWord  # One cannot be shared between threads.
    stems = {word: stem(word[:_MAX_WORD_LENGTH]) for word in set(words) if len(word) >= _SHORTEST_TO_STEM}
    return [stems.get(word, word) for word in words]


def _spellings(text: str) -> list[str]:
    """For prefixes, as a word's start need not be its stem's. A sign keeps them apart from the stems."""
    return [f"={word[:_MAX_WORD_LENGTH]}" for word in text.translate(_FOLDING).split()]


def _entries(heading: list[str], body: list[str]) -> Iterable[tuple[str, list[str]]]:
    positions: defaultdict[str, list[str]] = defaultdict(list)
    for place, key in enumerate(heading + body):
        if len(found := positions[key]) < _MAX_POSITIONS:
            found.append(f"{place % _LAST_POSITION + 1}{'A' if place < len(heading) else ''}")
    return positions.items()


def _vector(entries: Iterable[tuple[str, list[str]]]) -> str:
    written, size = [], 0
    for key, positions in entries:
        size += len(key.encode()) + 2 * len(positions) + 3
        if size > _MAX_VECTOR_BYTES:
            break
        written.append(f"'{key}':{','.join(positions)}")
    return " ".join(written)
