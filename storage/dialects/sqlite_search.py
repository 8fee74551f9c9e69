"""Full-text search in SQLite, by FTS5."""

from collections.abc import Collection, Mapping

from storage.dialects.base import Phrase

_OUTDATE_TEXT = "UPDATE _indexed SET page_id = NULL WHERE page_id = old.id"
# An upsert on the page would override OR IGNORE.
_NOTE_TEXT = "INSERT INTO _unindexed VALUES (new.id) ON CONFLICT DO NOTHING"
# The first migration runs these, so a change needs a migration of its own.
# The triggers touch plain tables only, so a crawl pays next to nothing for the index.
SCHEMA = (
    """CREATE VIRTUAL TABLE _search USING fts5(title, text, content = '',
       tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'")""",
    f"CREATE TRIGGER _page_added AFTER INSERT ON _pages BEGIN {_NOTE_TEXT}; END",
    f"""CREATE TRIGGER _page_changed AFTER UPDATE OF title, text ON _pages
        WHEN new.title != old.title OR new.text != old.text BEGIN {_OUTDATE_TEXT}; {_NOTE_TEXT}; END""",
    f"""CREATE TRIGGER _page_deleted AFTER DELETE ON _pages
        BEGIN {_OUTDATE_TEXT}; DELETE FROM _unindexed WHERE page_id = old.id; END""",
)


class SQLiteFullText:
    ADD_TEXT = "INSERT INTO _search (rowid, title, text) VALUES (:id, :title, :text)"
    CLEAR_TEXTS = "INSERT INTO _search (_search) VALUES ('delete-all')"
    # CROSS JOIN keeps the search outermost. Otherwise it may be run once for each page.
    MATCHING_FETCHES = """_search CROSS JOIN _indexed i ON i.id = _search.rowid AND _search MATCH :search
                          CROSS JOIN _fetches f ON f.id = i.page_id"""
    BEST_MATCH_FIRST = "bm25(_search, 5, 1)"

    def text_parameters(self, title: str, text: str) -> Mapping[str, str]:
        return {"title": title, "text": text}

    def search_parameters(self, phrases: Collection[Phrase]) -> Mapping[str, str]:
        return {"search": " ".join(f'"{" ".join(words)}"{"*" * is_prefix}' for words, is_prefix in phrases)}
