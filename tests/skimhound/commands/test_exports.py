"""What `results` and `classify` write, and what happens when nobody reads it."""

import csv
import gzip
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import lxml.html
import pytest

from tests.support.commands import assert_refused, json_lines, run, write_json_lines
from tests.support.crawling import HEALTH, SPORT, query
from tests.support.health_site import ARTICLE_TEXT
from tests.support.site import Site, html

DB = "skimhound.db"
TITLE = '=1+1;@A1 Café 東京 <b>"it\'s"</b> \x1b[2J\x9b\u202e'
URL = "http://127.0.0.1:9/"


def with_closed(stream, *arguments):
    """Run a command with one of its streams on a pipe whose reader has left."""
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}
    try:
        return subprocess.run([sys.executable, "-m", "skimhound", *arguments], timeout=120, **streams)
    finally:
        os.close(writer)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    db = tmp_path_factory.mktemp("exports") / DB
    pages = {
        "/": html("Health", HEALTH, ["/malaria", "/copy", "/sport", "/gone"]),
        "/malaria": html("Malaria", ARTICLE_TEXT),
        "/copy": html("Malaria", ARTICLE_TEXT),
        "/sport": html("Football", SPORT),
    }
    with Site(pages) as site:
        done = with_closed("stderr", "crawl", site.url(), "--delay", "0", "--db", str(db))
    return db, done


@pytest.fixture(autouse=True)
def in_a_folder(crawled, tmp_path, monkeypatch):
    shutil.copy(crawled[0], tmp_path)
    monkeypatch.chdir(tmp_path)
    write_json_lines(
        Path("pages.jsonl"),
        [
            {"url": f'{URL}?a=1&b="2"', "title": TITLE, "text": ARTICLE_TEXT, "label": "health"},
            {"url": f"{URL}sport", "title": "Football", "text": SPORT, "label": "sport"},
            {"url": "javascript:alert(1)", "title": "Script", "text": SPORT, "label": "sport"},
        ],
    )


def change_store(sql, *parameters):
    with closing(sqlite3.connect(DB)) as store, store:
        store.execute(sql, parameters)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_closed_standard_error_does_not_stop_a_crawl(crawled):
    assert crawled[1].returncode == 0
    assert query(DB, "SELECT pages, stop_reason FROM crawls") == [{"pages": 5, "stop_reason": "finished"}]


@pytest.mark.parametrize(
    "command", ["--help", "crawls --format csv", "classify pages.jsonl --format bookmarks"]
)
def test_a_closed_pipe_ends_quietly(command):
    done = with_closed("stdout", *command.split())
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([sys.executable, "-m", "skimhound", "-h"], stdout=full, stderr=subprocess.PIPE)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, line.startswith(b"Error: Cannot write the results")) == (1, True)


@pytest.mark.parametrize("command", [["results"], ["classify", "pages.jsonl"]])
def test_a_title_stays_text_in_every_format(command):
    change_store("UPDATE _pages SET title = ?", TITLE)
    endings = {"table": "txt", "csv": "CSV", "jsonl": "jsonl", "bookmarks": "html"}
    for name, ending in endings.items():
        printed = run(*command, "--format", name).stdout
        assert printed.lstrip("\ufeff").replace("\n", "").isprintable()
        result = run(*command, "-o", f"out.{ending}")
        assert (result.exit_code, result.stdout) == (0, "")
        assert Path(f"out.{ending}").read_text("utf-8") == printed

    table = Path("out.CSV").read_text("utf-8")
    assert table.startswith("\ufeff")
    assert next(csv.DictReader(table.splitlines()))["title"].startswith("'=1+1;'@A1 Café 東京")
    assert json_lines(Path("out.jsonl").read_text("utf-8"))[0]["title"] == TITLE
    bookmarks = lxml.html.parse("out.html")
    assert bookmarks.xpath("//h3/text()") == ["Health", "Sports & Fitness"]
    assert bookmarks.xpath("//a/text()")[0].startswith('=1+1;@A1 Café 東京 <b>"it\'s"</b>')
    links = bookmarks.xpath("//a/@href")
    assert all(link.startswith("http://") and "gone" not in link for link in links)
    assert command == ["results"] or links == [f'{URL}?a=1&b="2"', f"{URL}sport"]


@pytest.mark.parametrize("name", ["corpus.jsonl.gz", "corpus.csv"])
def test_the_corpus_has_each_text_once_and_is_read_back(name):
    change_store("UPDATE _fetches SET duplicate_of_id = NULL")
    change_store("UPDATE _verdicts SET on_topic = 1, is_listing = 0")
    corpus = json_lines(run("results", "--text").stdout)
    assert sorted(row["title"] for row in corpus) == ["Football", "Health", "Malaria"]
    assert run("results", "--text", "-o", name).exit_code == 0
    if name.endswith(".gz"):
        assert json_lines(gzip.decompress(Path(name).read_bytes())) == corpus
    verdicts = json_lines(run("classify", name, "--json").stdout)
    assert [row["category"] for row in verdicts] == [row["label"] for row in corpus]
    assert run("train", name, "-o", "own.model").exit_code == 0
    assert run("cluster", name, "-k", 2).exit_code == 0


def test_classify_takes_the_options_for_lists():
    Path("list.csv").write_text(f'Name,Body\nCafé,"{SPORT}"\n', "cp850")
    options = ["--encoding", "cp850", "--column", "title=Name", "--column", "text=Body"]
    (verdict,) = json_lines(run("classify", "list.csv", "--json", *options).stdout)
    assert (verdict["title"], verdict["category"]) == ("Café", "Sports & Fitness")


def test_the_corpus_holds_only_finds():
    finds = json_lines(run("results", "--finds", "--format", "jsonl").stdout)
    assert [row["url"] for row in json_lines(run("results", "--text").stdout)] == [
        row["url"] for row in finds
    ]
    assert len(json_lines(run("results", "--text", "--limit", 1).stdout)) == 1


def test_an_output_that_would_do_harm_is_refused():
    Path("saved").mkdir()
    Path("saved/page.html").write_text(html("Football", SPORT), "utf-8")
    Path("broken.jsonl").write_text("{\n", "utf-8")
    before = files()
    for command, cause in {
        "classify pages.jsonl -o ./pages.jsonl": "one of the sources",
        "classify saved -o saved/page.html": "one of the sources",
        f"classify pages.jsonl --json -o {DB}": "is a store",
        f"results --format csv -o {DB}": "is a store",
        f"results --format csv -o {DB}-wal": "is a store",
        f"train pages.jsonl -o {DB}": "is a store",
        "results -o finds.docx": "--format",
        "results -o missing/finds.csv": "no folder",
        "results --text -o finds.html": "JSON Lines or CSV",
    }.items():
        assert_refused(run(*command.split()), cause)
    assert run("classify", "broken.jsonl", "-o", "pages.jsonl").exit_code == 2
    assert files() == before


def test_a_newer_store_is_refused_and_left_untouched():
    change_store("UPDATE alembic_version SET version_num = '9999'")
    before = files()
    for command in [
        *("results", "results --text -o out.jsonl", "documents", "sites", f"why {URL}", "rescore"),
        *("crawls", "crawls --delete old", f"crawl {URL}", f"demo --db {DB}", f"serve --port 0 --db {DB}"),
    ]:
        assert_refused(run(*command.split()), "newer version")
    for command in ["classify", "cluster -k 2", "evaluate", "train -o own.model"]:
        result = run(*command.split(), DB)
        assert (result.exit_code, "newer version" in result.stderr) == (2, True)
    assert files() == before


def test_a_newer_model_is_refused_and_left_untouched():
    with zipfile.ZipFile("new.model", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": 9999}))
    before = files()
    for command in [
        *("classify pages.jsonl -o out.csv", "evaluate pages.jsonl", "rescore", f"crawl {URL}"),
        f"serve --port 0 --db {DB}",
    ]:
        result = run(*command.split(), "--model", "new.model")
        assert (result.exit_code, result.stdout) == (2, "")
        assert "newer version" in result.stderr.splitlines()[-1]
    assert_refused(run("train", "pages.jsonl", "-o", "new.model"), "newer version")
    assert files() == before
