"""Stores in which a release was killed migrate whole, and go on. `tools.freeze_killed` made them."""

import lzma
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock

from storage import tables
from storage.locations import is_url
from storage.store import open_store
from storage.views import VIEWS
from tests.support.clinic import ARTICLES, HOST, ORIGIN, clinic_pages
from tests.support.commands import assert_refused, json_lines, run
from tests.support.crawling import crawl, query, results
from tests.support.network import Proxy, stub_dns
from tests.support.site import Site

KILLED = Path(__file__).with_name("0.1.0-killed")
every_release = pytest.mark.parametrize(
    "release", sorted(KILLED.parent.glob("*-killed")), ids=lambda folder: folder.name
)
ADDED_TABLES = ("_marks", "_revisions", "_sketches", "_audits", "_audit_pages")
ADDED_COLUMNS = {
    "_frontier": ["first_seen_at", "spelling"],
    "_refreshes": ["last_old_id"],
    "_pages": ["published_at", "author", "structure"],
    "_verdicts": ["was_on_topic", "language"],
    "results": ["mark", "published_at", "author", "language"],
}
PAGES = {
    "/",
    "/both",
    "/old",
    "/moving",
    "/gallery",
    "/photo/a",
    "/photo/b",
    "/listed/a",
    "/listed/b",
    *ARTICLES,
}


def in_sqlite(moment, folder, release=KILLED):
    for ending in (".db", ".db-wal"):
        (folder / f"old{ending}").write_bytes(
            lzma.decompress((release / f"{moment}{ending}.xz").read_bytes())
        )
    return str(folder / "old.db")


def in_postgresql(moment, url, release=KILLED):
    query(url, lzma.decompress((release / f"{moment}.sql.xz").read_bytes()).decode())
    return url


@pytest.fixture
def release():
    return KILLED


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def killed_in(request, tmp_path, release):
    def load(moment):
        if request.param == "SQLite":
            db = in_sqlite(moment, tmp_path, release)
        else:
            db = in_postgresql(moment, request.getfixturevalue("postgresql_url"), release)
        # As if the kill was a moment ago, whatever the date.
        change(db, f"UPDATE _refreshes SET active_at = {time.time()}; UPDATE _hosts SET next_allowed_at = 0")
        return db

    return load


@pytest.fixture
def site(monkeypatch):
    stub_dns(monkeypatch)
    with Site(clinic_pages()) as site, Proxy({HOST: site}) as proxy:
        proxy.use(monkeypatch)
        yield site


def change(db, script):
    if is_url(db):
        query(db, script)
    else:
        with closing(sqlite3.connect(db)) as connection:
            connection.executescript(script)


def contents(db, without=ADDED_TABLES):
    names = [name for name in (*tables.metadata.tables, *VIEWS) if name not in without]
    return {
        name: sorted(query(db, f"SELECT * FROM {name}"), key=lambda row: str([*row.values()][:3]))
        for name in names
    }


def paths(db, sql):
    return {row["url"].removeprefix(ORIGIN) for row in query(db, sql)}


@pytest.mark.parametrize("moment", ["sitemaps", "crawl", "refresh"])
def test_every_row_is_kept_and_gets_its_role(killed_in, moment):
    db = killed_in(moment)
    assert query(db, "SELECT * FROM alembic_version") == [{"version_num": "0002"}]
    expected = contents(db)
    for row in expected["_frontier"]:
        row["url"], _, mark = row["url"].partition("#")
        row["role"] = "probe" if row.pop("is_probe") else mark or "page"
    for name, added in ADDED_COLUMNS.items():
        expected[name] = [row | dict.fromkeys(added) for row in expected[name]]
    for row in (*expected["_verdicts"], *expected["results"]):
        row["kind"] = "listing" if row["is_listing"] else None
    for row in expected["crawls"]:
        row["vanished_finds"] = sum(
            bool(each["is_find"] and each["vanished_at"]) for each in expected["results"]
        )
        row["finds"] -= row["vanished_finds"]
    seen_at = {row["id"]: row["first_seen_at"] for row in expected["_fetches"]}
    for document in expected["documents"]:
        (row,) = (row for row in expected["_frontier"] if row["url"] == document["url"])
        row["first_seen_at"] = document["first_seen_at"] = seen_at[row["parent_id"]]
        document |= {
            "is_read": 0,
            "relevance": None,
            "reason": "The crawl lists such files, and does not read them.",
        }
    open_store(db).close()
    assert contents(db, without=()) == expected | {name: [] for name in ADDED_TABLES}
    both = query(db, "SELECT role FROM _frontier WHERE url = ? ORDER BY role", f"{ORIGIN}/both")
    assert both == [{"role": "page"}, {"role": "sitemap"}]


@pytest.mark.parametrize(
    ("moment", "leased"),
    [("sitemaps", {"/first-map.xml", "/second-map.xml"}), ("crawl", {"/photo/b", "/moved", *ARTICLES[1:3]})],
)
@every_release
def test_a_crawl_goes_on_and_repeats_only_its_open_requests(killed_in, release, site, moment, leased):
    db = killed_in(moment)
    stored = paths(db, "SELECT url FROM results")
    assert (
        paths(db, "SELECT COALESCE(redirect_url, url) AS url FROM _frontier WHERE state = 'leased'") == leased
    )
    assert crawl(db, name="clinic").stop_reason == "finished"
    assert len(site.paths) == len(set(site.paths))
    assert leased <= set(site.paths)
    assert stored.isdisjoint(site.paths) and {"/maps.xml", "/old-map.xml"}.isdisjoint(site.paths)
    rows = results(db)
    # Crawls of the first release only list documents. The site lacks this one.
    expected = dict.fromkeys(PAGES, "Health") | ({} if release == KILLED else {"/a.pdf": None})
    assert {path: row["category"] for path, row in rows.items()} == expected
    assert (rows["/gallery"]["method"], rows["/moving"]["final_url"]) == ("links", f"{ORIGIN}/moved")
    assert {path for path, row in rows.items() if row["is_probe"]} == {"/photo/a", "/photo/b"}
    assert query(db, "SELECT requested FROM _crawls") == [{"requested": len(expected)}]


@every_release
def test_a_refresh_goes_on(killed_in, site):
    db = killed_in("refresh")
    site.pages = clinic_pages(edition=2)
    left = paths(db, "SELECT url FROM _frontier WHERE state IN ('leased', 'queued')")
    ((started,),) = (row.values() for row in query(db, "SELECT started_at FROM _refreshes"))
    assert set(ARTICLES[:4]) < left < PAGES
    assert crawl(db, name="clinic", refresh=True).stop_reason == "finished"
    assert sorted(path for path in site.paths if path in PAGES) == sorted(left)
    assert query(db, "SELECT started_at, has_ended FROM _refreshes") == [
        {"started_at": started, "has_ended": 1}
    ]
    assert paths(db, "SELECT url FROM results WHERE vanished_at IS NOT NULL") == {"/both"}
    assert paths(db, "SELECT url FROM results WHERE title LIKE '%edition 2'") == PAGES - {"/both", "/gallery"}


def test_a_sitemap_does_not_answer_for_a_page(killed_in):
    db = killed_in("crawl")
    answers = [
        run("why", ORIGIN + path, "--db", db, "--format=jsonl")
        for path in ("/both", "/maps.xml", "/MAPS.xml")
    ]
    assert [json_lines(answer.stdout)[0]["state"] for answer in answers] == ["fetched", "unseen", "unseen"]


def test_what_the_user_built_on_the_views_is_kept(killed_in):
    db = killed_in("crawl")
    change(
        db,
        """CREATE VIEW my_probes AS SELECT url, text FROM results JOIN texts USING (url) WHERE is_probe;
           CREATE VIEW my_counts AS SELECT finds, (SELECT COUNT(*) FROM documents) AS files FROM crawls;
           CREATE VIEW my_queue AS SELECT id FROM _frontier WHERE state = 'queued' ORDER BY id;
           CREATE TABLE my_notes AS SELECT url, is_find FROM results""",
    )
    own = [f"SELECT * FROM my_{name}" for name in ("probes", "counts", "queue", "notes")]
    if is_url(db):
        change(db, "GRANT SELECT ON results TO PUBLIC; CREATE MATERIALIZED VIEW my_kept AS TABLE results")
        own += ["SELECT url FROM my_kept", "SELECT relacl::text FROM pg_class WHERE relname = 'results'"]
    else:
        change(
            db,
            """CREATE TRIGGER my_trigger INSTEAD OF DELETE ON results BEGIN DELETE FROM my_notes; END;
               CREATE INDEX my_index ON _frontier (depth);
               CREATE VIEW my_broken AS SELECT * FROM a_table_that_is_gone""",
        )
        own += ["SELECT name, sql FROM sqlite_master WHERE name LIKE 'my%' ORDER BY name"]
    before = [query(db, sql) for sql in own]
    open_store(db).close()
    assert [query(db, sql) for sql in own] == before
    assert all(before)


def test_a_view_that_needs_a_dropped_column_is_named_in_postgresql(postgresql_url):
    db = in_postgresql("crawl", postgresql_url)
    change(db, "CREATE VIEW mine AS SELECT * FROM _frontier")
    before = contents(db)
    assert_refused(run("crawls", "--db", db), "view mine depends on column is_probe", exit_status=1)
    assert contents(db) == before


def test_a_store_is_not_migrated_under_a_running_crawl(tmp_path):
    db = in_sqlite("crawl", tmp_path)
    (worker,) = query(db, "SELECT id FROM _workers")
    with FileLock(f"{db}-worker-{worker['id']}.lock"):
        assert_refused(run("results", "--db", db), "clinic is running in an earlier version")
    assert query(db, "SELECT * FROM alembic_version") == [{"version_num": "0002"}]


def test_a_copy_to_postgresql_is_migrated_and_its_source_is_not(tmp_path, postgresql_url):
    db = in_sqlite("crawl", tmp_path)
    files = [tmp_path / "old.db", tmp_path / "old.db-wal"]
    before = [file.read_bytes() for file in files]
    assert run("copy", db, postgresql_url).exit_code == 0
    assert [file.read_bytes() for file in files] == before
    open_store(db).close()
    for sql in ("SELECT * FROM _frontier ORDER BY id", "SELECT * FROM results ORDER BY url"):
        assert query(postgresql_url, sql) == query(db, sql)
