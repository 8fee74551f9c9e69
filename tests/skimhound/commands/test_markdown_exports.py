"""`--markdown`, `--text` and a page's facts, from a real crawl and from files."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import yaml

from tests.support.commands import assert_refused, json_lines, run
from tests.support.crawling import crawl, health, query
from tests.support.health_site import ARTICLE_TEXT
from tests.support.site import Site

DB = "skimhound.db"
FACTS = {"kind": "article", "published_at": "2024-03-01", "author": "Ann Lee", "language": "en"}
LINKED_DATA = {"@type": "NewsArticle", "datePublished": "2024-03-01", "author": {"name": "Ann Lee"}}
PAGE = f"""<title>Malaria: "a" guide</title>
<script type="application/ld+json">{json.dumps(LINKED_DATA)}</script>
<article><h1>Malaria</h1><p>{ARTICLE_TEXT} See <a href="doses.html">the doses</a>.</p>
<h2>Signs</h2><ul><li>Fever<li>Chills</ul><pre>dose = 2\n  * weight</pre>
<table><tr><th>Age<th>Dose<tr><td>Child<td>1</table><p>{ARTICLE_TEXT}</p></article>"""
PARTS = ("## Signs\n\n- Fever\n- Chills", "```\ndose = 2\n  * weight\n```", "| Child | 1 |")


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    db = tmp_path_factory.mktemp("markdown") / DB
    with Site({"/": health("/malaria"), "/malaria": PAGE}) as site:
        crawl(db, site.url())
        yield db, site


@pytest.fixture(autouse=True)
def site(crawled, tmp_path, monkeypatch):
    shutil.copy(crawled[0], tmp_path)
    monkeypatch.chdir(tmp_path)
    Path("saved").mkdir()
    Path("saved/malaria.html").write_text(PAGE, "utf-8")
    return crawled[1]


def malaria(*command):
    (row,) = (row for row in json_lines(run(*command).stdout) if "malaria" in row["url"])
    return row


def front_matter_and_body(path):
    _, front, body = path.read_text("utf-8").split("---\n", 2)
    return yaml.safe_load(front), body.strip()


def test_a_crawl_a_store_and_a_url_give_the_same_markdown(site):
    stored = malaria("results", "--markdown")
    assert all(part in stored["markdown"] for part in (*PARTS, f"[the doses]({site.url('/doses.html')})"))
    assert "text" not in stored
    for source in (DB, site.url("/malaria")):
        both = malaria("classify", source, "--markdown", "--text", "--delay", 0)
        assert (both["markdown"], both["text"]) == (stored["markdown"], malaria("results", "--text")["text"])


def test_a_copy_to_postgresql_keeps_the_structure(postgresql_url):
    assert run("copy", DB, postgresql_url).exit_code == 0
    assert malaria("results", "--markdown", "--db", postgresql_url) == malaria("results", "--markdown")


def test_the_links_of_a_saved_page_to_its_neighbours_are_only_words():
    markdown = malaria("classify", "saved", "--markdown")["markdown"]
    assert all(part in markdown for part in (*PARTS, "See the doses."))


def test_the_facts_are_in_every_output(site):
    rows = [
        *query(DB, "SELECT * FROM results WHERE url = ?", site.url("/malaria")),
        malaria("results", "--format", "jsonl", "--kind", "Article"),
        malaria("results", "--text"),
        malaria("classify", "saved", "--json"),
        malaria("classify", DB, "--json"),
    ]
    assert [{name: row[name] for name in FACTS} for row in rows] == [FACTS] * len(rows)
    assert run("results", "--kind", "forum").stdout == ""


@pytest.mark.parametrize("command", [["results"], ["classify", DB]])
@pytest.mark.parametrize(("content", "ending"), [("markdown", "md"), ("text", "txt")])
def test_a_folder_has_a_file_for_each_page(site, command, content, ending):
    result = run(*command, f"--{content}", "-o", "new/corpus/")
    assert (result.exit_code, result.stdout, "Wrote 2 files" in result.stderr) == (0, "", True)
    (file,) = Path("new/corpus").glob(f"*-malaria-*.{ending}")
    front, body = front_matter_and_body(file)
    assert body == malaria(*command, f"--{content}")[content]
    expected = {"url": site.url("/malaria"), "title": 'Malaria: "a" guide', "category": "Health"}
    assert front["language"] == "en"
    assert (
        front.items() >= (expected | {"date": "2024-03-01", "author": "Ann Lee", "kind": "article"}).items()
    )

    file.write_text("My notes", "utf-8")
    told = run(*command, f"--{content}", "-o", "new/corpus").stderr
    assert ("Wrote 1 file " in told, file.name in told, file.read_text("utf-8")) == (True, True, "My notes")
    assert len(list(file.parent.iterdir())) == 2


def test_a_corpus_of_markdown_is_read_back_with_no_request(site):
    run("results", "--markdown", "-o", "corpus.jsonl")
    site.hits.clear()
    assert (malaria("classify", "corpus.jsonl", "--json")["category"], site.hits) == ("Health", [])


def test_a_bad_row_keeps_its_place_but_gets_no_file():
    Path("rows.jsonl").write_text('{\n{"text": "# Fever"}\n', "utf-8")
    rows = json_lines(run("classify", "rows.jsonl", "--markdown").stdout)
    assert [row["markdown"] for row in rows] == [None, "\\# Fever"]
    table = csv.DictReader(run("classify", "rows.jsonl", "--text", "--format", "csv").stdout.splitlines())
    assert [row["text"] for row in table] == ["", "# Fever"]
    assert run("classify", "rows.jsonl", "--markdown", "-o", "out/").exit_code == 2
    assert [front_matter_and_body(file)[1] for file in Path("out").iterdir()] == ["\\# Fever"]


def test_an_output_that_cannot_take_it_is_refused():
    before = sorted(Path().rglob("*"))
    for command, cause in {
        "results --markdown -o out.csv": "line breaks",
        "classify saved --markdown --format table": "JSON Lines or a folder",
        "results --markdown -o out": "slash",
        "results -o out/": "--markdown or --text",
        "results --markdown --text -o out/": "either",
        "classify saved --json --markdown -o out/": "no other format",
        f"results --markdown -o {DB}/": "is not a folder",
        "classify saved --markdown -o saved/out/": "in the source",
    }.items():
        assert_refused(run(*command.split()), cause)
    assert sorted(Path().rglob("*")) == before
