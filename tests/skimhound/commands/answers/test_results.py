"""`results`, `documents` and `sites`."""

from contextlib import suppress
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from storage.queries.results import Selection, count_results, read_results
from storage.store import open_store
from tests.support.answers import DB, FRIEND, crawl_name, execute, paths, rows
from tests.support.commands import assert_refused, run
from tests.support.crawling import crawl, query


def test_listings_and_duplicates_do_not_pass_for_finds(site):
    finds, on_topic = paths("results", "--finds"), paths("results", "--on-topic")
    assert len({"/malaria", "/copy"} & set(finds)) == 1
    assert {"/list", "/malaria", "/copy"} <= set(on_topic)
    assert "/list" not in finds
    assert paths("results")[: len(finds)] == on_topic[: len(finds)] == finds
    assert rows("crawls")[0]["finds"] == len(finds)
    marks = [line.split()[1] for line in run("results", "--on-topic").stdout.splitlines()[1:]]
    assert set(marks[len(finds) :]) == {"listing", "duplicate"}


def test_results_by_relevance_and_time(site):
    everything = rows("results")
    assert rows("results", "--min-relevance", 0.5) == [r for r in everything if (r["relevance"] or 0) >= 0.5]
    assert rows("results", "--since", "1h") == everything
    execute(
        "UPDATE _fetches SET first_seen_at = '2020-01-01T00:00:00.000Z' WHERE final_url != ?",
        site.url("/gone"),
    )
    execute("UPDATE _pages SET changed_at = '2020-01-01T00:00:00.000Z' WHERE title != 'Clinics'")
    assert paths("results", "--since", "7d") == ["/asia", "/gone"]
    assert len(rows("results", "--since", "2020-01-01")) == len(everything)
    assert_refused(run("results", "--since", "soon"), "not a date")
    assert_refused(run("results", "--min-relevance", "nan"), "from 0 to 1")


def test_results_can_be_read_a_screen_at_a_time():
    everything = rows("results")
    selection = Selection(crawl_name(), since=datetime(2020, 1, 1, tzinfo=UTC), limit=3, offset=2)
    with open_store(DB) as store, read_results(store, selection) as found:
        assert [dict(row) for row in found] == everything[2:5]
        assert count_results(store, selection) == len(everything)


def test_search():
    for words in (
        "cafe",
        "STRASSE",
        "c++",
        "東京",
        "糖尿病",
        "病",
        "疫苗 python",
        "caf*",
        '"café straße" doctor',
    ):
        assert paths("results", "--search", words) == ["/asia"], words
    for words in ("京東", '"straße café"', "cafe football", "cafe OR football", "title:cafe"):
        assert paths("results", "--search", words) == [], words
    assert paths("results", "--search", "goalkeepers") == ["/sport"]
    assert paths("results", "--search", "goalkeepers", "--finds") == []
    assert_refused(run("results", "--search", '"*'), "no word")


def test_any_text_is_safe_to_search_for():
    name = crawl_name()
    with open_store(DB) as store:

        @given(st.text() | st.text("\"'*^-+:(){} aNOTEAR\x00\udc80病\u0301"))
        def check(typed):
            with suppress(InputError):
                count_results(store, Selection(name, search=typed))

        check()
        assert count_results(store, Selection(name, search='NEAR("cafe')) == 0


def test_the_index_keeps_in_step_with_the_pages(site):
    first = crawl_name()
    assert paths("results", "--search", "cafe") == ["/asia"]
    execute("UPDATE _pages SET text = 'Zebras' WHERE title = 'Clinics'")
    assert (paths("results", "--search", "cafe"), paths("results", "--search", "zebra")) == ([], ["/asia"])
    crawl(DB, site.url("/asia"), name="second")
    assert (paths("results", "--search", "cafe"), paths("results", "--search", "zebra")) == (["/asia"], [])
    execute("CREATE TABLE _notes AS SELECT id AS crawl_id FROM _crawls")
    execute("CREATE TABLE my_notes AS SELECT id AS crawl_id FROM _crawls")
    run("crawls", "--delete", first)
    assert paths("results", "--search", "cafe") == ["/asia"]
    assert query(DB, "SELECT rowid FROM _search WHERE _search MATCH 'zebra'") == []
    assert [len(query(DB, f"SELECT * FROM {table}")) for table in ("_notes", "my_notes")] == [2, 2]


def test_documents(site):
    found = dict(zip(paths("documents"), rows("documents"), strict=True))
    assert {path: (row["anchor"], row["parent_url"], row["requested"]) for path, row in found.items()} == {
        "/report.docx": ("Vaccine report", site.url(), 0),
        "/data": ("more", site.url(), 1),
        "/table.xls": ("League table", site.url("/sport"), 0),
    }
    assert found["/report.docx"]["rank"] > found["/table.xls"]["rank"]
    assert paths("documents", "--limit", 1) == ["/report.docx"]
    assert "application/pdf" in run("documents").stdout


def test_sites_include_those_that_on_topic_text_links_to():
    own, friend = rows("sites")
    assert (own["host"], own["finds"]) == ("127.0.0.1", len(rows("results", "--finds")))
    assert (friend["url"], friend["pages"], friend["linked_from"]) == (FRIEND, 0, 2)
    assert rows("sites", "--unvisited") == [friend]
    assert FRIEND in run("sites").stdout
