"""`copy`, and that every command then answers on PostgreSQL as it did on SQLite."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from storage import workers
from storage.store import open_store
from storage.views import VIEWS
from tests.support.commands import assert_refused, json_lines, run
from tests.support.crawling import HEALTH, crawl, gallery, health, query, sport
from tests.support.site import Reply, Site, html, redirect

ODD = "Café Straße, C++ a_b 3.14 1e5. 東京の病院で糖尿病を治療する。Привет, мой ёж. हिन्दी Tiếng\t\\N \\"
SEARCHES = [
    *("cafe", "STRASSE", "c++", "b", "14", "1e5", "東京", "京東", "病", "мой", "мои", "еж", "हिन्दी", "tieng"),
    *("caf*", "the", "is", "i", "goalkeepers", "treating", "cafe football", "title:cafe", "heart-dis*"),
    *('"café straße" doctor', '"straße café"', '"treat the diseases"', "\u0301"),
]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    db = tmp_path_factory.mktemp("copy") / "source.db"
    links = ["/odd", "/sport", "/gallery", "/data", "/old", "/gone", "/a.pdf", "http://localhost:9/"]
    pages = {
        "/": health(*links, menu=["/menu"]),
        "/odd": html("Clinics", HEALTH + ODD),
        "/sport": sport("/match"),
        "/match": sport(),
        "/gallery": gallery("/odd", "/new"),
        "/data": Reply(b"%PDF-1.7", content_type="application/pdf"),
        "/old": redirect("/new"),
        "/new": health(menu=["/menu"]),
    }
    with Site(pages) as site:
        crawl(db, site.url("/sport"), name="other")
        crawl(db, site.url(), name="main")
        yield site, db


@pytest.fixture
def source(crawled, tmp_path):
    return shutil.copy(crawled[1], tmp_path / "source.db")


def test_the_copy_gives_the_same_answers_and_a_crawl_goes_on_there(crawled, source, postgresql_url):
    site, before = crawled[0], source.read_bytes()
    assert "Copied 2 crawls" in run("copy", source, postgresql_url).stderr
    assert (source.read_bytes(), list(source.parent.iterdir())) == (before, [source])

    def assert_same(*words, in_any_order=False):
        answers = [run(*words, "--db", db) for db in (source, postgresql_url)]
        assert [answer.exit_code for answer in answers] == [0, 0], answers[1].stderr
        first, second = ((sorted if in_any_order else list)(answer.stdout.splitlines()) for answer in answers)
        assert first == second, words

    for view in VIEWS:
        sql = f"SELECT * FROM {view} ORDER BY 1, 2"
        assert query(postgresql_url, sql) == query(source, sql) != []
    for command in ("crawls", "results", "documents", "sites"):
        for output_format in ("csv", "jsonl", "table"):
            assert_same(command, "--format", output_format)
    for filters in (
        ["--text"],
        ["--since", "1d", "--min-relevance", 0.5],
        ["--category", "health", "--finds"],
    ):
        assert_same("results", *filters)
    for path in ("/odd", "/ODD/", "/gallery", "/old", "/gone", "/match", "/a.pdf", "/never"):
        assert_same("why", site.url(path), "--format", "jsonl")
    for words in SEARCHES:
        assert_same("results", "--search", words, "--format", "jsonl", in_any_order=True)
    assert (
        len(json_lines(run("results", "--db", postgresql_url, "--search", "cafe", "--format=jsonl").stdout))
        == 1
    )
    assert_same("rescore", "--topic", "Sports & Fitness", "--format", "jsonl")

    site.hits.clear()
    site.pages["/more"] = sport("/yet-more", menu=["/another-menu"])
    summary = crawl(postgresql_url, site.url("/more"), name="main", topic=())
    assert sorted(site.paths) == ["/another-menu", "/match", "/more", "/yet-more"]
    assert summary.new_pages == 4
    assert crawl(postgresql_url, site.url("/match"), name="third").pages == 1


def test_what_cannot_be_copied_changes_nothing(source, postgresql_url, tmp_path):
    assert_refused(run("copy", source, tmp_path / "other.db"), "postgresql://")
    assert_refused(run("copy", tmp_path / "missing.db", postgresql_url), "no store")
    with open_store(source) as store, store.session() as session:
        with session.transaction():
            worker_id = workers.join(session, 1)
        assert_refused(run("copy", source, postgresql_url), "other is running")
        store.dialect.unlock_worker(worker_id)
    with closing(sqlite3.connect(source)) as store:
        store.executescript("UPDATE _verdicts SET score = 'high'")
        assert_refused(run("copy", source, postgresql_url), "high", exit_status=1)
        assert query(postgresql_url, "SELECT id FROM _crawls UNION SELECT id FROM _frontier") == []
        store.executescript("UPDATE _verdicts SET score = 1")
    assert run("copy", source, postgresql_url).exit_code == 0
    assert_refused(run("copy", source, postgresql_url), "holds crawls already")
