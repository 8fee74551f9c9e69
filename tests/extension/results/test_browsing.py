"""What the page's queries do when a store is locked, or its crawl was killed."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import update

from storage.queries.overview import overview, watched_crawls
from storage.queries.results import Selection, count_results
from storage.search import Indexer, count_unindexed, drop_outdated_texts
from storage.store import open_store
from storage.tables import crawls, pages, workers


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
            session.execute(update(pages).values(title=pages.c.title + "."))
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
        session.execute(update(crawls).values(stop_reason=None))
        session.insert_new(workers, [{"id": "dead", "crawl_id": 1}])
    [crawl] = watched_crawls(store)
    assert (crawl["state"], crawl["stop_reason"]) == ("stopped", "killed")
