"""What the page's queries do when a store is locked, or its crawl was killed."""

import sqlite3
from contextlib import closing

import pytest

from storage.browsing.indexer import Indexer, count_unindexed
from storage.browsing.overview import overview, watched_crawls
from storage.queries.results import Selection, count_results
from storage.search import drop_outdated_texts
from storage.store import open_store


@pytest.fixture
def store(crawled, tmp_path):
    """A copy, with nothing indexed."""
    with (
        closing(sqlite3.connect(crawled.db)) as source,
        closing(sqlite3.connect(tmp_path / "copy.db")) as copy,
    ):
        source.backup(copy)
    with open_store(tmp_path / "copy.db", create=True) as store:
        with store.session() as session, session.transaction():
            session.run("UPDATE _pages SET title = title || '.'")
            drop_outdated_texts(session)
        yield store


def test_reading_goes_on_while_the_index_waits_for_a_writer(store, crawled):
    search = Selection(1, search="zebrafish")
    with closing(Indexer(store)) as indexer:
        with store.session() as writer, writer.transaction():
            job = indexer.update(crawled.name)
            assert indexer.update(crawled.name) is job
            assert (count_results(store, search, index_first=False), count_unindexed(store, 1)) == (0, 33)
            assert overview(store, 1)["pages"] == 34
        job.result(30)
    assert (count_results(store, search, index_first=False), count_unindexed(store, 1)) == (1, 0)


def test_a_killed_crawl_is_not_shown_as_running(store):
    with store.session() as session, session.transaction():
        session.run("UPDATE _crawls SET stop_reason = NULL")
        session.run("INSERT INTO _workers VALUES ('dead', 1)")
    [crawl] = watched_crawls(store)
    assert (crawl["state"], crawl["stop_reason"]) == ("stopped", "killed")
