"""What is particular to a store in PostgreSQL."""

import random
import string
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import inspect, literal, select
from sqlalchemy.exc import DBAPIError

import skimhound
from classifier.errors import InputError
from classifier.urls import MAX_URL_LENGTH
from storage import workers
from storage.crawls import delete_crawl, start_crawl
from storage.queries.lookup import stored_verdict
from storage.queries.results import Selection, count_results, read_results
from storage.store import open_store
from storage.tables import metadata, pages
from tests.support.crawling import HEALTH, crawl, health, query, results
from tests.support.site import Site, html


@pytest.fixture
def store(postgresql_url):
    with open_store(postgresql_url, create=True) as opened:
        yield opened


def noise(length, letters=string.ascii_letters):
    """It cannot be compressed."""
    return "".join(random.Random(length).choices(letters, k=length))


def test_many_may_make_the_store_at_once(postgresql_url):
    def is_maker(_):
        with open_store(postgresql_url, create=True) as store:
            return store.is_new

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(is_maker, range(4))) == [False, False, False, True]


def test_another_programs_tables_are_refused_but_may_have_a_store_beside_them(postgresql_url):
    query(postgresql_url, "CREATE TABLE alembic_version (n INT); CREATE VIEW results AS SELECT 7 AS n")
    with pytest.raises(InputError, match="another program's"):
        open_store(postgresql_url, create=True)
    with pytest.raises(InputError, match="no schema"):
        open_store(f"{postgresql_url}?options=-csearch_path%3Down", create=True)
    query(postgresql_url, "CREATE SCHEMA own")
    open_store(f"{postgresql_url}?options=-csearch_path%3Down,public", create=True).close()
    assert query(postgresql_url, "SELECT * FROM own.results") == []
    assert query(postgresql_url, "SELECT * FROM results") == [{"n": 7}]
    assert query(postgresql_url, "SELECT * FROM alembic_version") == []


def test_what_cannot_be_a_store_is_named(postgresql_cluster, postgresql_url, monkeypatch):
    with pytest.raises(InputError, match="it is empty"):
        open_store(postgresql_url)
    with pytest.raises(InputError, match="LATIN1"):
        open_store(postgresql_cluster.create_database("ENCODING LATIN1 TEMPLATE template0"), create=True)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "storage.dialects.postgresql")
    with pytest.raises(InputError, match=r"\.\[postgresql\]"):
        open_store(postgresql_url)


def test_long_urls_odd_text_and_large_ids(postgresql_url, store):
    for table in ("_crawls", "_hosts", "_frontier", "_menu_links"):
        query(postgresql_url, "SELECT setval(pg_get_serial_sequence(?, 'id'), 2::bigint << 40)", table)
    with Site() as site:
        stem = "/" + noise(MAX_URL_LENGTH - len(site.url()) - 1)
        anchor = noise(5000, [chr(code) for code in range(0x20000, 0x21000)])
        site.pages = {
            "/": health((f"{stem}a", anchor), menu=[(f"{stem}b", anchor)]),
            f"{stem}a": html("A\x00", f"{HEALTH} \x00 &#0; &#xd800; {noise(5000)}"),
            f"{stem}b": health(f"{stem}a"),
        }
        crawl(postgresql_url, site.url(), name="n", follow="all")
    assert {path: row["status"] for path, row in results(postgresql_url).items()} == dict.fromkeys(
        site.pages, 200
    )
    assert stored_verdict(store, site.url(f"{stem}b"))["category"] == "Health"
    assert count_results(store, Selection("n", search=noise(5000))) == 1
    assert count_results(store, Selection("n", category="\x00\ud800")) == 0
    delete_crawl(store, "n")
    tables = query(postgresql_url, r"SELECT tablename FROM pg_tables WHERE tablename LIKE '\_%'")
    assert not any(query(postgresql_url, f"SELECT 1 FROM {table['tablename']}") for table in tables)


def test_what_text_cannot_hold_is_replaced(store):
    row = dict.fromkeys(("title", "content_hash", "changed_at"), "") | {
        "id": 1,
        "record": b"",
        "text": "a\x00b",
    }
    with store.session() as session, session.transaction():
        session.insert_new(pages, [row])
        assert session.execute(select(pages.c.text)).scalar() == "a\ufffdb"
        assert session.execute(select(literal("a\ud800b"))).scalar() == "a\ufffdb"


def test_the_migrations_make_the_declared_tables(store):
    schema = inspect(store.engine)
    assert set(schema.get_table_names()) == {*metadata.tables, "_search", "alembic_version"}
    for name, table in metadata.tables.items():
        found = [(c["name"], c["type"].python_type, c["nullable"]) for c in schema.get_columns(name)]
        assert found == [(column.name, column.type.python_type, column.nullable) for column in table.c]
        assert schema.get_pk_constraint(name)["constrained_columns"] == table.primary_key.columns.keys()
        assert {index.name for index in table.indexes} <= {
            index["name"] for index in schema.get_indexes(name)
        }


def test_search_finds_phrases_far_into_a_text_and_follows_changes(postgresql_url, store):
    with Site({"/": health("/a"), "/a": health()}) as site:
        crawl(postgresql_url, site.url(), name="n")

    def found(words):
        with read_results(store, Selection("n", search=words)) as rows:
            return [row["url"].removeprefix(site.origin) for row in rows]

    assert len(found("vaccines")) == 2
    change = "UPDATE _pages SET title = ?, text = ? WHERE id = (SELECT id FROM _frontier WHERE url = ?)"
    query(postgresql_url, change, "Zebras", "the horse " * 20_000 + "and the okapi", site.url("/a"))
    query(postgresql_url, change, "Horses", "okapi, the zebra " * 2 + "horse " * 20_000, site.url())
    assert (found("vaccines"), found('"the okapi"'), found('"zebras the"')) == ([], ["/a"], [])
    assert found("zebra") == ["/a", "/"]
    query(postgresql_url, change, "Vast", " ".join(f"{n:050}" for n in range(25_000)), site.url())
    assert found("vast") == ["/"]


def test_a_prefix_finds_words_as_they_are_spelt_in_both_databases(postgresql_url, tmp_path):
    texts = {
        "/1": "Immunity of organizations",
        "/2": "An organ, immune",
        "/3": "The playground e-mails keyboards",
    }
    wanted = {
        "immunit*": ["/1"],
        "organiz*": ["/1"],
        "immun*": ["/1", "/2"],
        "organs immunit*": ["/1"],
        "play* key*": ["/3"],
        "e-mai*": ["/3"],
        "mails-e*": [],
        "organizations playg*": [],
    }
    with Site({path: html("Page", text) for path, text in texts.items()}) as site:
        for db in (postgresql_url, tmp_path / "a.db"):
            crawl(db, *map(site.url, texts))
            results = skimhound.open_crawl(db).results
            found = {words: sorted(row["url"][-2:] for row in results(search=words)) for words in wanted}
            assert found == wanted


def test_a_workers_life_is_its_connection(postgresql_cluster, store):
    with store.session() as session:
        with session.transaction():
            crawl_id = start_crawl(session, "n", (), {})
            worker_id = workers.join(session, crawl_id)
        assert workers.living(session, crawl_id) == [worker_id]
        postgresql_cluster.stop()
        try:
            for attempt in (
                lambda: session.execute(select(1)),
                session.reconnect,
                lambda: session.execute(select(1)),
            ):
                with pytest.raises(DBAPIError) as failure:
                    attempt()
                assert store.dialect.failure_kind(failure.value) == "disconnected"
        finally:
            postgresql_cluster.start()
        with pytest.raises(DBAPIError):  # It must not come back by itself, without its lock.
            session.execute(select(1))
        with store.session() as other:
            assert workers.living(other, crawl_id) == []
            session.reconnect()
            workers.rejoin(session, crawl_id, worker_id)
            assert workers.living(other, crawl_id) == [worker_id]
            store.dialect.unlock_worker(worker_id)
            assert not workers.is_running(other, crawl_id)


def test_workers_share_a_crawls_lock_but_not_a_hosts(store):
    with store.session() as first, store.session() as second, first.transaction(1, shared=True):
        first.lock_hosts([1, 2**40 + 2])
        with second.transaction():
            second.lock_crawl(2)
        for wait in (lambda: second.lock_hosts([3, 1]), lambda: second.lock_crawl(1)):
            with pytest.raises(DBAPIError) as failure, second.transaction(1, shared=True):
                second.lock_hosts([3])
                wait()
            assert store.dialect.failure_kind(failure.value) == "conflict"
