"""`results`, `documents`, `sites`, `why` and `rescore`, on copies of one real crawl."""

import csv
import io
import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from crawler import rescore
from skimhound.output import counted
from storage import workers
from storage.crawling.entry import HeldFor, State
from storage.results import Selection, count_results, read_results
from storage.store import open_store
from tests.support.commands import assert_refused, json_lines, run, write_json_lines
from tests.support.crawling import HEALTH, SPORT, crawl, gallery, health, query, sport
from tests.support.health_site import ARTICLE_TEXT
from tests.support.site import Reply, Site, html, redirect

DB = "skimhound.db"
FRIEND = "http://localhost:9/clinic"
SPORTS = "Sports & Fitness"
ENTRIES = [
    ("/malaria", "Malaria disease symptoms and treatment"),
    ("/asia", "Vaccine dose for patients with infection"),
    ("/copy", "Medical therapy for chronic disease"),
]


def site_pages():
    malaria = html("Malaria", ARTICLE_TEXT, [(FRIEND, "Malaria clinic"), ("/deep", "Fever treatment")])
    links = [*ENTRIES, "/list", "/sport", "/gallery", "/data", "/old", "/secret", "/gone", FRIEND]
    return {
        "/robots.txt": Reply("User-agent: *\nDisallow: /secret", content_type="text/plain"),
        "/": health(*links, ("/report.pdf", "Vaccine report"), menu=["http://127.0.0.3:9/footer"]),
        "/malaria": malaria,
        "/copy": malaria,
        "/asia": html(
            "Clinics", HEALTH + "Café Straße, C++. 東京の病院で糖尿病を治療する。我们用Python研究疫苗。"
        ),
        "/list": html("Disease", "", ENTRIES),
        "/deep": health() + '<a rel="nofollow" href="/advert">advert</a>',
        "/sport": sport(("/match", "Football match"), "http://127.0.0.4:9/", ("/table.xls", "League table")),
        "/match": sport(),
        "/gallery": gallery("/malaria", "/deep"),
        "/data": Reply(b"%PDF-1.7", content_type="application/pdf"),
        "/old": redirect("/new"),
        "/new": health(),
    }


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    db = tmp_path_factory.mktemp("answers") / DB
    with Site(site_pages()) as site:
        crawl(db, site.url())
        yield site, db


@pytest.fixture(autouse=True)
def site(crawled, tmp_path, monkeypatch):
    shutil.copy(crawled[1], tmp_path)
    monkeypatch.chdir(tmp_path)
    crawled[0].hits.clear()
    return crawled[0]


def rows(*arguments):
    result = run(*arguments, "--format", "jsonl")
    assert result.exit_code == 0, result.stderr
    return json_lines(result.stdout)


def paths(*arguments):
    return ["/" + row["url"].split("/", 3)[3] for row in rows(*arguments)]


def why(url):
    (answer,) = rows("why", url)
    return answer


def execute(sql, *parameters):
    with closing(sqlite3.connect(DB)) as store, store:
        store.execute(sql, parameters)


def dump():
    return [query(DB, f"SELECT * FROM {table}") for table in ("results", "_crawls", "_frontier")]


def crawl_name():
    return rows("crawls")[0]["name"]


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
    execute("CREATE TABLE _later AS SELECT id AS crawl_id FROM _crawls")
    execute("CREATE TABLE my_notes AS SELECT id AS crawl_id FROM _crawls")
    run("crawls", "--delete", first)
    assert paths("results", "--search", "cafe") == ["/asia"]
    assert query(DB, "SELECT rowid FROM _search WHERE _search MATCH 'zebra'") == []
    assert [len(query(DB, f"SELECT * FROM {table}")) for table in ("_later", "my_notes")] == [1, 2]


def test_documents(site):
    found = dict(zip(paths("documents"), rows("documents"), strict=True))
    assert {path: (row["anchor"], row["parent_url"], row["requested"]) for path, row in found.items()} == {
        "/report.pdf": ("Vaccine report", site.url(), 0),
        "/data": ("more", site.url(), 1),
        "/table.xls": ("League table", site.url("/sport"), 0),
    }
    assert found["/report.pdf"]["rank"] > found["/table.xls"]["rank"]
    assert paths("documents", "--limit", 1) == ["/report.pdf"]
    assert "application/pdf" in run("documents").stdout


def test_sites_include_those_that_on_topic_text_links_to():
    own, friend = rows("sites")
    assert (own["host"], own["finds"]) == ("127.0.0.1", len(rows("results", "--finds")))
    assert (friend["url"], friend["pages"], friend["linked_from"]) == (FRIEND, 0, 2)
    assert rows("sites", "--unvisited") == [friend]
    assert FRIEND in run("sites").stdout


def test_why_a_page_was_fetched(site):
    answer = why(site.url("/asia"))
    assert [(step["url"], step["anchor"]) for step in answer["path"]] == [
        (site.url(), ""),
        (site.url("/asia"), ENTRIES[1][1]),
    ]
    assert answer["rank"] > 0
    assert set(answer["link_words"]) & set(ENTRIES[1][1].split())
    assert set(answer["page_words"]) & set(HEALTH.split())
    assert "a find" in answer["reason"]
    assert "deciding words" in run("why", site.url("/asia")).stdout
    output = run("why", site.url("/asia"), "--format", "csv").stdout
    assert next(csv.DictReader(io.StringIO(output)))["reason"] == answer["reason"]
    assert "listing" in why(site.url("/list"))["reason"]
    assert why(site.url("/gone"))["state"] == "failed"
    assert why(site.url("/new"))["url"] == site.url("/old")


def test_why_not(site):
    for url, held_for, remedy in (
        (site.url("/match"), "topic", ["--tunnel", "1"]),
        (FRIEND, "scope", ["--scope", "web"]),
        ("http://127.0.0.4:9/", "scope", ["--scope", "web", "--tunnel", "1"]),
        (site.url("/secret"), "robots", None),
        (site.url("/report.pdf"), "document", None),
        (site.url("/advert"), "nofollow", [site.url("/advert")]),
        (site.url("/never"), None, [site.url("/never")]),
    ):
        answer = why(url)
        assert (answer["held_for"], answer["remedy"]) == (held_for, remedy), url
    assert "off topic" in why(site.url("/sport"))["links_reason"]
    assert f"skimhound crawl --name {crawl_name()} --tunnel 1" in run("why", site.url("/match")).stdout
    assert_refused(run("why", "ftp://x/"), "not an http")
    crawl(DB, name=crawl_name(), tunnel=1)
    assert why(site.url("/match"))["state"] == "fetched"


def test_why_names_the_budget_and_the_depth(site):
    crawl(DB, site.url("/malaria"), name="short", max_depth=0)
    assert why(site.url("/deep"))["remedy"] == why(site.url("/malaria"))["remedy"] == ["--max-depth", "1"]
    crawl(DB, name="short", max_depth=1, max_pages=1)
    assert (why(site.url("/deep"))["state"], why(site.url("/deep"))["remedy"]) == (
        "queued",
        ["--max-pages", "2"],
    )


def test_why_names_the_pattern(site):
    crawl(DB, site.url("/malaria"), name="picky", exclude=("never", "de+p"))
    answer = why(site.url("/deep"))
    assert (answer["reason"], answer["remedy"]) == ("It matches --exclude de+p.", ["--exclude", ""])
    crawl(DB, name="picky", exclude=("",))
    assert why(site.url("/deep"))["state"] == "fetched"


def test_why_takes_other_spellings(site):
    address = site.origin.removeprefix("http://")
    for typed in (
        f"{address}/asia#top",
        f"https://{address}/Asia/",
        f"{address}/asia/index.html?utm_source=x",
    ):
        assert why(typed)["url"] == site.url("/asia")


def test_every_fate_has_a_reason_of_its_own(site):
    fates = [("held", held_for) for held_for in get_args(HeldFor)]
    fates += [(state, None) for state in get_args(State) if state not in ("held", "done", "waiting")]
    reasons = set()
    for fate in fates:
        execute("UPDATE _frontier SET state = ?, held_for = ? WHERE url = ?", *fate, site.url("/match"))
        reasons.add(why(site.url("/match"))["reason"])
    assert len(reasons) == len(fates)


def test_rescoring_alike_changes_nothing(site):
    sql = "SELECT url, category, score, method, terms, relevance, is_find, fetched_at FROM results"
    before = query(DB, sql)
    assert "links" in {row["method"] for row in before}
    assert rows("rescore") == []
    assert query(DB, sql) == before
    assert why(site.url("/secret"))["held_for"] == "robots"
    crawl(DB, site.url())
    assert site.paths == []


def test_a_crawl_goes_on_under_its_new_topic(site):
    finds = rows("results", "--finds")
    changes = rows("rescore", "--topic", SPORTS.lower())
    assert [row["url"] for row in changes if row["find"] == "gained"] == [site.url("/sport")]
    assert {row["url"] for row in changes if row["find"] == "lost"} == {row["url"] for row in finds}
    assert (why(site.url("/match"))["state"], rows("crawls")[0]["topic"]) == ("queued", SPORTS)
    assert paths("documents")[0] == "/table.xls"
    with pytest.raises(InputError, match="rescored with another topic"):
        crawl(DB, site.url())
    assert site.hits == []
    crawl(DB, name=crawl_name(), topic=())
    assert site.paths == ["/match"]


def test_a_crawl_like_its_seeds_does_not_silently_take_the_new_topic(site):
    crawl(DB, site.url("/match"), topic=())
    assert run("rescore", "--like", site.url("/asia")).exit_code == 0
    with pytest.raises(InputError, match="rescored with another topic"):
        crawl(DB, site.url("/match"), topic=())
    assert site.paths == ["/match"]


def test_rescoring_with_a_model(site):
    texts = {"Health": HEALTH, "Games": SPORT}
    examples = [
        {"label": label, "text": f"{sentence}. {text[: 40 * n]}"}
        for label, text in texts.items()
        for n, sentence in enumerate(text.split(". ")[:12])
    ]
    assert run("train", write_json_lines(Path("rows.jsonl"), examples), "-o", "own.model").exit_code == 0
    before = {row["url"]: row["category"] for row in rows("results")}
    message = run("rescore", "--model", "own.model").stderr
    changed = sum(row["category"] != before[row["url"]] for row in rows("results"))
    assert f"{counted(changed, 'page')} changed category" in message
    assert paths("results", "--category", "Games") == ["/sport"]
    with pytest.raises(InputError, match="rescored with another model"):
        crawl(DB, site.url())
    Path("own.model").unlink()
    assert "need the crawl's model" in why(site.url())["notes"][0]


def test_a_rescore_that_fails_changes_nothing(site, monkeypatch):
    before = dump()
    for bad in (
        ("--topic", "Soup"),
        ("--model", "missing"),
        ("--like", site.url("/match")),
        ("--about", " "),
    ):
        assert run("rescore", *bad).exit_code == 2

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(rescore.Judge, "settle", interrupt)
    assert run("rescore", "--topic", SPORTS).exit_code == 1
    assert (dump(), site.hits, list(Path().glob("*.lock"))) == (before, [], [])


def test_a_running_crawl_is_not_rescored():
    with open_store(DB) as store, store.session() as session:
        with session.transaction():
            worker = workers.join(session, 1)
        result = run("rescore", "--topic", SPORTS)
        store.dialect.unlock_worker(worker)
    assert (result.exit_code, "is running" in result.stderr) == (2, True)
    assert run("rescore", "--topic", SPORTS).exit_code == 0
