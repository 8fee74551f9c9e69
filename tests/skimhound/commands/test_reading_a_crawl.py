"""The demo, and then the commands and the documented queries that read the store that it leaves."""

import csv
import io
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support.commands import PROJECT, assert_refused, code_blocks, demo_pages, json_lines, run
from tests.support.site import Site

*QUERIES, COPY = code_blocks("reference/results.md", "sql")
FOOD = "Food & Dining"


def skimhound(*arguments):
    command = [sys.executable, "-m", "skimhound", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """A store with the demo's crawl, then a later one called `sport`; and what the demo printed."""
    db = tmp_path_factory.mktemp("crawled") / "skimhound.db"
    demo = skimhound("demo", "--db", db)
    pages = demo_pages()
    del pages["/sport/tennis.html"]
    pages["/sport/derby.html"] = pages["/sport/derby.html"].replace("<title>", "<title>=1+1 \x1b[2J")
    with Site(pages) as site:
        options = ["--topic", "Sports & Fitness", "--name", "sport", "--delay", 0, "--db", db]
        skimhound("crawl", site.url("/sport/index.html"), *options)
    return db, demo.stdout


@pytest.fixture(autouse=True)
def in_a_folder_with_the_store(crawled, tmp_path, monkeypatch):
    shutil.copy(crawled[0], tmp_path)
    monkeypatch.chdir(tmp_path)


def query(sql, db="skimhound.db"):
    with closing(sqlite3.connect(db)) as store:
        return store.execute(sql).fetchall()


def results(*options):
    return json_lines(run("results", "--format", "jsonl", *options).stdout)


def demo_name():
    ((name,),) = query("SELECT name FROM crawls WHERE name != 'sport'")
    return name


def test_the_demo_follows_its_topic_and_no_other(crawled):
    rows = {urlsplit(row["url"]).path: row for row in results("--name", demo_name())}
    recipes = {path for path in demo_pages() if path.startswith("/kitchen/")}
    assert {path for path, row in rows.items() if row["on_topic"]} - {"/"} == recipes | {"/gallery.html"}
    assert set(rows) - recipes == {"/", "/gallery.html", "/sport/index.html", "/money/index.html"}
    assert re.search(rf"(yes|listing) +{FOOD} +(en +)?links .* /gallery\.html", crawled[1])
    assert re.search(r"no +Sports & Fitness +\w+ +en +text .* /sport/index\.html", crawled[1])


def test_the_demo_shows_a_narrow_topic_a_pdf_and_another_language(crawled):
    rows = {row[-1]: row for row in map(str.split, crawled[1].rpartition("URL\n")[2].splitlines())}
    assert {path for path, row in rows.items() if row[1] == "yes"} - {"/"} == {
        "/starter.html",
        "/rye.pdf",
        "/sauerteig.html",
    }
    assert "de" in rows["/sauerteig.html"] and rows["/salad.html"][1:3] == ["no", "Food"]


def test_results_takes_the_latest_crawl_and_says_so():
    result = run("results")
    assert "The latest crawl: sport" in result.stderr
    assert re.search(r"\(HTTP 404\) .*/sport/tennis\.html", result.stdout.splitlines()[-1])
    assert "\x1b" not in result.stdout


def test_results_are_the_view_with_finds_first_and_then_by_relevance():
    rows = results()
    assert list(rows[0]) == [name for _, name, *_ in query("PRAGMA table_info(results)")]
    assert [(len(rows),)] == query("SELECT count(*) FROM results WHERE crawl = 'sport'")
    places = [(row["is_find"], row["relevance"] or 0) for row in rows]
    assert places == sorted(places, reverse=True)


def test_results_can_be_narrowed():
    rows = results()
    assert results("--limit", 2) == rows[:2]
    assert results("--limit", 0) == rows
    assert results("--on-topic") == [row for row in rows if row["on_topic"]] != rows
    assert results("--category", FOOD.upper()) == [row for row in rows if row["category"] == FOOD] != []


def test_csv_has_the_same_rows_and_no_formula():
    output = run("results", "--format", "csv").stdout.removeprefix("\ufeff")
    rows = list(csv.DictReader(io.StringIO(output)))
    assert [row["url"] for row in rows] == [row["url"] for row in results()]
    assert any(row["title"].startswith("'=1+1") for row in rows)


def test_crawls_are_listed_and_deleted():
    demo = demo_name()
    assert [line.split()[0] for line in run("crawls").stdout.splitlines()] == ["NAME", "sport", demo]
    (row,) = json_lines(run("crawls", "--name", "sport", "--format", "jsonl").stdout)
    assert row["pages"] == len(results())
    assert run("crawls", "--delete", "sport").exit_code == 0
    assert query("SELECT DISTINCT crawl FROM results") == [(demo,)]
    assert run("crawls", "--delete", demo).exit_code == 0
    assert_refused(run("crawls"), "no crawl yet", exit_status=0)
    assert_refused(run("results"), "no crawl yet")


def test_unknown_names_list_the_known_ones():
    assert_refused(run("results", "--name", "spurt"), "sport, ")
    assert_refused(run("crawls", "--delete", "spurt"), "sport, ")
    assert_refused(run("results", "--category", "Soup"), FOOD)


@pytest.mark.parametrize("command", ["results", "crawls", "sites", "documents", "rescore", "demo"])
def test_a_file_that_is_no_store_is_left_alone(command):
    Path("notes.txt").write_text("my notes", "utf-8")
    assert_refused(run(command, "--db", "notes.txt"), "not a Skimhound store")
    assert Path("notes.txt").read_text("utf-8") == "my notes"


@pytest.mark.parametrize("command", ["results", "crawls", "sites", "documents", "rescore"])
def test_reading_creates_no_store(command):
    assert_refused(run(command, "--db", "missing.db"), "no store at missing.db")
    assert not Path("missing.db").exists()


@pytest.mark.parametrize("sql", QUERIES, ids=range(len(QUERIES)))
def test_documented_query_finds_something(sql):
    assert query(sql)


def test_documented_copy_is_whole():
    query(COPY)
    assert query("SELECT * FROM results", "copy.db") == query("SELECT * FROM results") != []


def test_documented_pandas_example(capsys):
    (example,) = code_blocks("reference/results.md", "python")
    exec(example, {})
    assert FOOD in capsys.readouterr().out


@pytest.mark.parametrize("view", ["results", "texts", "crawls", "documents"])
def test_every_column_of_a_view_is_documented(view):
    page = (PROJECT / "docs" / "reference" / "results.md").read_text("utf-8")
    section = page.split(f"### {view}\n")[1].split("\n#")[0]
    columns = [name for _, name, *_ in query(f"PRAGMA table_info({view})")]
    assert columns
    assert [name for name in columns if f"`{name}`" not in section] == []
