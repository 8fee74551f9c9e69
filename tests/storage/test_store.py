import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
from sqlalchemy import URL, create_engine

from classifier.errors import InputError, SkimhoundError
from classifier.html.parsing import parse_html
from classifier.verdict import Verdict
from storage import migrations
from storage.crawls import delete_crawl
from storage.dialects.sqlite import sqlite_uri
from storage.queries.lookup import stored_page, stored_summaries, stored_verdict
from storage.store import open_store
from tests.support.crawling import crawl, health, query, sport
from tests.support.site import Site, redirect


@pytest.fixture
def db(tmp_path):
    return tmp_path / ("a store#%.db" if os.name == "nt" else "a store?#%.db")


def execute(db, sql):
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript(sql)


def test_a_new_store_is_in_wal_mode_with_its_views(db):
    open_store(db, create=True).close()
    assert query(db, "PRAGMA journal_mode") == [{"journal_mode": "wal"}]
    assert [query(db, f"SELECT * FROM {view}") for view in ("results", "texts", "crawls")] == [[], [], []]
    assert query(db, "SELECT * FROM alembic_version") == [{"version_num": migrations.REVISIONS[-1]}]
    files = sorted(Path(migrations.__file__).parent.glob("versions/v*.py"))
    assert tuple(path.name[1:5] for path in files) == migrations.REVISIONS


def schema(db):
    rows = query(db, "SELECT name, sql FROM sqlite_master")
    return {row["name"]: re.findall(r"\w+|\S", row["sql"] or "") for row in rows}


def test_a_new_store_is_as_the_migrations_make_it(db, tmp_path):
    open_store(db, create=True).close()
    engine = create_engine(URL.create("sqlite", database=str(tmp_path / "migrated.db")))
    with engine.begin() as connection:
        migrations.upgrade(connection)
    engine.dispose()
    assert schema(db) == schema(tmp_path / "migrated.db")


def test_making_and_reading_a_store_imports_neither_alembic_nor_another_dialect(db):
    code = """import sys, storage.store as s
s.open_store(sys.argv[1], create=True); s.open_store(sys.argv[1])
sys.exit('alembic' in sys.modules or 'sqlalchemy.dialects.postgresql' in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code, db]).returncode == 0


def test_an_older_sqlite_is_told_which_version_is_needed(db, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(SkimhoundError, match=r"needs SQLite 3\.34 or later, and this Python has 3\.31\.1"):
        open_store(db, create=True)
    assert not db.exists()


def test_a_missing_store_is_not_made_by_reading(db):
    with pytest.raises(InputError, match="no store"):
        open_store(db)
    assert not db.exists()


@pytest.mark.parametrize("kind", ["text", "one byte", "foreign", "newer"])
def test_other_files_are_refused_and_untouched(db, kind):
    if kind == "newer":
        open_store(db, create=True).close()
        execute(db, "UPDATE alembic_version SET version_num = '9999'")
    elif kind == "foreign":
        execute(db, "CREATE TABLE alembic_version (version_num); CREATE TABLE results (x)")
    else:
        db.write_bytes(b"x" if kind == "one byte" else b"my notes\n" * 99)
    before = db.read_bytes()
    with pytest.raises(InputError, match="newer" if kind == "newer" else "not a Skimhound store"):
        open_store(db, create=True)
    assert db.read_bytes() == before
    assert list(db.parent.iterdir()) == [db]


def test_a_page_comes_back_as_it_was_parsed(db):
    html = (
        health("/a", "/b", menu=[("/m", "Menu")]) + '<footer><a rel="nofollow" href="/f">Légal</a></footer>'
    )
    with Site({"/": html}) as site:
        crawl(db, site.url(), max_pages=1)
    page = parse_html(html, site.url())
    with open_store(db) as store:
        loaded = stored_page(store, site.url())
    assert loaded == page
    assert [link.in_menu for link in page.links] == [True, False, False, True]
    assert loaded.links == tuple(link._replace(context="") if link.in_menu else link for link in page.links)


def test_look_ups_give_the_latest_and_a_deleted_crawl_leaves_nothing(db):
    with Site({"/old": redirect("/new"), "/new": sport("/x", menu=["/y"])}) as site:
        crawl(db, site.url("/old"), name="first")
        site.pages["/new"] = health()
        crawl(db, site.url("/old"), name="second")
    with open_store(db) as store:
        verdict = stored_verdict(store, site.url("/new#part"))
        assert (verdict["category"], verdict.keys()) == ("Health", Verdict("").to_dict().keys())
        (summary,) = stored_summaries(store, [site.url("/x"), site.url("/old"), "no URL"])
        assert (summary.url, summary.title) == (site.url("/old"), "Treating disease")
        delete_crawl(store, "second")
        assert stored_verdict(store, site.url("/new"))["title"] == "Football results"
        delete_crawl(store, "first")
        assert stored_verdict(store, site.url("/new")) is None
        with pytest.raises(InputError, match="no crawl named"):
            delete_crawl(store, "first")
    tables = query(db, "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'alembic_version'")
    # The full-text index keeps its settings, even when it is empty.
    names = {table["name"] for table in tables} - {
        "_search_config",
        "_search_data",
        "_prefixes_config",
        "_prefixes_data",
    }
    assert not any(query(db, f"SELECT * FROM {name}") for name in names)


def test_a_store_on_a_windows_share_has_a_uri_with_no_host():
    assert sqlite_uri(PureWindowsPath(r"\\server\share\a b.db")) == "file:////server/share/a%20b.db"
    assert sqlite_uri(PureWindowsPath(r"C:\a.db")) == "file:///C:/a.db"
    assert sqlite_uri(PurePosixPath("/data/a?.db")) == "file:///data/a%3F.db"
