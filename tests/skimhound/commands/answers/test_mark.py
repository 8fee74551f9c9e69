"""`mark`, and what the other commands then say."""

import csv
from pathlib import Path

import pytest
from openpyxl import Workbook

from tests.support.answers import DB, SPORTS, crawl_name, dump, execute, marks, paths, rows, why
from tests.support.commands import assert_refused, run, write_json_lines
from tests.support.crawling import query, results


def test_a_mark_wins_for_its_own_page_until_it_is_cleared(site):
    changes = rows("mark", "--wanted", site.url("/sport"), "--unwanted", site.url("/deep"))
    assert {"find": "gained", "url": site.url("/sport")} in changes
    assert {"find": "lost", "url": site.url("/deep")} in changes
    assert marks() == {"/sport": "wanted", "/deep": "unwanted"}
    assert {"/sport", "/deep"} & set(paths("results", "--finds")) == {"/sport"}
    assert "unwanted" in run("results").stdout
    rows("mark", "--clear", site.url("/sport"), "--clear", site.url("/deep"))
    assert marks() == {}
    assert {"/sport", "/deep"} & set(paths("results", "--finds")) == {"/deep"}
    assert site.hits == []


def test_a_listing_or_a_copy_that_is_wanted_is_a_find(site):
    (copy,) = (path for path, row in results(DB).items() if row["duplicate_of"])
    changes = rows("mark", "--wanted", site.url("/list"), "--wanted", site.url(copy))
    assert {site.url("/list"), site.url(copy)} <= {row["url"] for row in changes if row["find"] == "gained"}
    finds = paths("results", "--finds")
    assert {"/list", copy} <= set(finds)
    assert rows("crawls")[0]["finds"] == len(finds)


def test_a_page_is_found_through_redirects_and_loose_spellings(site):
    rows("mark", "--unwanted", site.url("/new"), "--wanted", site.url("/SPORT/#top").removeprefix("http://"))
    assert marks() == {"/old": "unwanted", "/sport": "wanted"}


@pytest.mark.parametrize(
    ("flag", "path", "cause"),
    [
        ("--wanted", "/never", "has not seen"),
        ("--clear", "/never", "has not seen"),
        *(("--wanted", path, "has no page from") for path in ("/secret", "/gone", "/data", "/match")),
        ("--unwanted", "/old", 'is given as both "wanted" and "unwanted"'),
        ("--unwanted", "/new", "which is the same page as"),
        ("--clear", "/OLD/", "which is the same page as"),
    ],
)
def test_one_bad_url_leaves_all_as_it_was(site, flag, path, cause):
    before = dump()
    assert_refused(run("mark", "--wanted", site.url("/old"), flag, site.url(path)), cause)
    assert dump() == before


def test_a_call_with_no_page_is_refused():
    assert_refused(run("mark"), "Give --wanted URL")
    assert_refused(run("mark", "--wanted", "mailto:a@b.example"), "not an http or https URL")


def test_an_edited_export_sets_the_marks_that_it_has(site):
    rows("mark", "--wanted", site.url("/list"), "--wanted", site.url("/asia"))
    run("results", "-o", "all.csv")
    with Path("all.csv").open(encoding="utf-8-sig") as file:
        table = list(csv.DictReader(file))
    edits = {site.url("/sport"): " Wanted", site.url("/deep"): "no", site.url("/list"): "clear"}
    with Path("all.csv").open("w", encoding="utf-16", newline="") as file:
        writer = csv.DictWriter(file, list(table[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"mark": edits.get(row["url"], row["mark"])} for row in table)
    assert "Changed 3 marks" in run("mark", "--from", "all.csv").stderr
    assert marks() == {"/sport": "wanted", "/deep": "unwanted", "/asia": "wanted"}


@pytest.mark.parametrize("form", ["jsonl", "xlsx", "no header", "pipe", "other column"])
def test_other_forms_of_a_list(site, form):
    pairs = [(site.url("/sport"), "wanted"), (site.url("/deep"), "unwanted")]
    lines, arguments = "".join(f"{url},{mark}\n" for url, mark in pairs), ["marks"]
    if form == "jsonl":
        records = [{"url": url, "Mark": mark == "wanted"} for url, mark in pairs]
        write_json_lines(Path("marks"), [*records, {"url": site.url(), "mark": float("nan")}])
    elif form == "xlsx":
        book = Workbook()
        for row in [("URL", "Mark"), *pairs]:
            book.active.append(row)
        book.save("marks")
    elif form == "no header":
        Path("marks").write_text(lines, "utf-8")
    elif form == "other column":
        Path("marks").write_text(f"url,keep\n{lines}", "utf-8")
        arguments += ["--column", "label=keep"]
    else:
        arguments = ["-"]
    assert run("mark", "--from", *arguments, stdin=f"url,mark\n{lines}").exit_code == 0
    assert marks() == {"/sport": "wanted", "/deep": "unwanted"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("url,mark\n{0}/sport,wanted\n{0}/deep,maybe\n", 'line 3: "maybe" is not a mark'),
        ("url,mark\n{0}/sport,wanted\n{0}/sport,unwanted\n", "given as both"),
        ("url,mark\n{0}/sport,wanted\n{0}/never,wanted\n", "has not seen"),
        ("url,mark\n{0}/sport,wanted\n,wanted\n", "line 3: The row has a mark, but no URL"),
        ("url,category,mark\n{0}/sport,Health,\n", "holds no marks"),
        ('{{"url": "{0}/sport", "mark": "wanted"}}\n{{"url": ', "line 2: This line is not valid JSON"),
        ("%PDF-1.7", "This is not"),
        ("", "no pages"),
    ],
)
def test_a_bad_file_leaves_all_as_it_was(site, content, cause):
    file = Path("marks.jsonl" if content.startswith("{") else "marks.csv")
    file.write_text(content.format(site.url("")), "utf-8")
    assert_refused(run("mark", "--wanted", site.url("/list"), "--from", file), cause)
    assert marks() == {}


@pytest.mark.parametrize("source", ["missing.csv", ".", "http://127.0.0.1:9/marks.csv"])
def test_only_a_file_is_read(source):
    assert_refused(run("mark", "--from", source), "There is no file")


def test_marks_outlast_rescore_and_copy_and_go_with_their_crawl(site, postgresql_url):
    rows("mark", "--wanted", site.url("/deep"), "--unwanted", site.url("/sport"))
    rows("rescore", "--topic", SPORTS)
    run("review", "--audit", stdin="y n s")
    assert run("copy", DB, postgresql_url).exit_code == 0
    reports = []
    for db in (DB, postgresql_url):
        assert {"/deep", "/sport"} & set(paths("results", "--finds", "--db", db)) == {"/deep"}
        reports += [report | {"reported_at": None} for report in rows("report", "--db", db)]
        rows("mark", "--wanted", site.url("/sport"), "--db", db)
        assert run("review", "--audit", "--db", db, stdin="y u").exit_code == 0
        assert run("review", "--db", db, stdin="y u").exit_code == 0
        assert results(db)["/sport"]["mark"] == "wanted"
        run("crawls", "--delete", crawl_name() if db == DB else reports[0]["crawl"], "--db", db)
        for table in ("marks", "revisions", "sketches", "audits", "audit_pages"):
            assert query(db, f"SELECT * FROM _{table}") == []
    assert reports[0] == reports[1]
    assert len(reports[0]["marks"]) == 4


def test_why_tells_of_a_mark_and_of_the_crossing(site):
    rows("mark", "--unwanted", site.url("/deep"))
    answer = why(site.url("/deep"))
    assert (answer["mark"], answer["was_on_topic"], answer["on_topic"]) == ("unwanted", True, False)
    assert "You marked it unwanted, so it is no find." in answer["reason"]
    assert any(
        "has since crossed the line" in note and "earlier revision" in note for note in answer["notes"]
    )
    assert "listing" not in answer["links_reason"]


def test_why_tells_of_a_link_that_was_held_again(site):
    execute("UPDATE _verdicts SET was_on_topic = 1 WHERE NOT on_topic")
    assert "may have been queued and held again" in why(site.url("/match"))["reason"]


def test_why_tells_how_to_go_on_when_the_subject_seemed_exhausted(site):
    execute("UPDATE _frontier SET state = 'queued', held_for = NULL WHERE url = ?", site.url("/match"))
    execute("UPDATE _crawls SET stop_reason = 'exhausted'")
    assert why(site.url("/match"))["remedy"] == ["--keep-going"]


def test_results_tells_how_to_move_the_line_only_below_it():
    finds = paths("results", "--finds")
    assert "rescore" not in run("results", "--min-relevance", "0.5").stderr
    assert f"rescore --name {crawl_name()} --min-relevance 0\n" in run("results", "--min-relevance", 0).stderr
    assert paths("results", "--finds", "--min-relevance", 0) == finds
    execute("UPDATE _crawls SET options = json_set(options, '$.min_relevance', 0.8)")
    assert "start at 0.8" in run("results", "--min-relevance", "0.6").stderr
