"""`review`, its audit, and `report`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from skimhound.commands.review import PROMPT
from tests.support.answers import DB, SPORTS, dump, execute, marks, paths, rows
from tests.support.commands import assert_refused, run, write_json_lines
from tests.support.crawling import query
from tests.support.postgresql import PASSWORD
from tests.support.waiting import eventually

MARKUP = "<script>alert(1)</script>\x1b[2J"


def report():
    (record,) = rows("report")
    return record


def teaching():
    return [mark["teaches"] for mark in report()["marks"]]


def sample(group):
    return [report()["audit"][group][name] for name in ("wanted", "unwanted", "skipped")]


def test_next_lists_unmarked_pages_and_changes_nothing():
    before = dump()
    listed = rows("review", "--next", 3)
    assert [list(page) for page in listed] == [
        ["url", "title", "excerpt", "words", "relevance", "is_find"]
    ] * 3
    assert dump() == before
    rows("mark", "--wanted", listed[0]["url"])
    assert listed[0]["url"] not in [page["url"] for page in rows("review", "--next", 99)]
    assert_refused(run("review", "--format", "jsonl"), "give --next N")


def test_piped_keys_answer_skip_and_undo():
    first, *_ = paths("review", "--next", 1)
    said = run("review", stdin="u s u N\nskip yu\nquit y").stderr
    assert marks() == {first: "unwanted"}
    assert teaching() == [True]
    assert all(words in said for words in ("nothing to undo", "Marked unwanted. Now", "Saved 1 answer."))


def test_a_review_ends_when_no_page_is_left_and_the_last_answer_can_be_undone():
    count = len(rows("review", "--next", 99))
    assert "No page is left" in run("review", stdin="s" * (count - 1) + "yu").stderr
    assert marks() == {}


def test_without_keys_it_says_what_to_do_and_a_wrong_key_loses_no_answer():
    result = run("review", stdin="")
    assert result.exit_code == 2
    assert "--next N" in result.stderr.splitlines()[-1]
    assert run("review", stdin="y what y").exit_code == 2
    assert list(marks().values()) == ["wanted"]


def test_a_page_cannot_redraw_the_terminal():
    execute("UPDATE _pages SET title = ?, text = ?", MARKUP, MARKUP)
    result = run("review", stdin="q", color=True)
    assert "alert" in result.stderr
    assert "\x1b[2J" not in result.stderr


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminal of this kind")
def test_in_a_terminal_one_key_answers_and_a_kill_loses_nothing():
    import termios

    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "skimhound", "review"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        try:
            for key in (b"y", b"\x1b[A", b"N", b"y", b"u", None):
                shown = b""
                while PROMPT.encode() not in shown:
                    shown += os.read(ours, 4096)
                # Keys that come before it listens are dropped.
                eventually(lambda: not termios.tcgetattr(ours)[3] & termios.ICANON)
                if key:
                    os.write(ours, key)
        finally:
            process.kill()
            os.close(ours)
    assert sorted(marks().values()) == ["unwanted", "wanted"]


def test_teaching_gives_no_estimate():
    run("review", stdin="yyn")
    assert (report()["precision"], report()["audit"]) == (None, None)
    assert "--audit" in run("report").stdout
    assert not set(marks()) & set(paths("review", "--audit", "--next", 99))
    assert (report()["precision"], sample("finds"), sample("rejected")) == (None, [0, 0, 0], [0, 0, 0])


def test_a_script_answers_an_audit_and_the_corrections_do_not_flatter_the_estimate():
    listed = rows("review", "--audit", "--next", 99)
    assert rows("review", "--audit", "--next", 2) == listed[:2]
    finds = [page["url"] for page in listed if page["is_find"]]
    assert sorted(finds) == sorted(row["url"] for row in rows("results", "--finds"))
    answers = [
        {"url": page["url"], "mark": "unwanted" if page["url"] == finds[0] else "wanted"} for page in listed
    ]
    assert "teach nothing" in run("mark", "--from", write_json_lines(Path("a.jsonl"), answers)).stderr
    made, missed = report(), len(listed) - len(finds)
    assert set(made["precision"].values()) == {round(1 - 1 / len(finds), 4)}
    assert set(made["precision_now"].values()) == {1}
    assert set(made["wanted_among_rejected"].values()) == {missed}
    assert not any(teaching())
    assert rows("review", "--audit", "--next", 1) == []


def test_an_audit_hides_the_judgement_and_keeps_skips_and_undoes():
    said = run("review", "--audit", stdin="y s n u s u").stderr
    assert "relevance" not in said
    assert list(map(sum, zip(sample("finds"), sample("rejected"), strict=True))) == [1, 0, 1]
    assert teaching() == [False]


def test_a_page_that_is_passed_over_counts_as_skipped():
    first, second, *_ = (page["url"] for page in rows("review", "--audit", "--next", 99) if page["is_find"])
    rows("mark", "--wanted", second)
    assert sample("finds") == [1, 0, 1]
    rows("mark", "--unwanted", first)
    assert sample("finds") == [1, 1, 0]
    rows("mark", "--clear", second)
    assert sample("finds") == [0, 1, 0]


def test_a_mark_for_teaching_is_no_answer_even_on_a_sampled_page():
    (asked,) = rows("review", "--audit", "--next", 1)
    other = rows("review", "--next", 99)
    assert asked["url"] not in [page["url"] for page in other]
    rows("mark", "--wanted", other[0]["url"])
    rows("mark", "--wanted", asked["url"], "--teach")
    assert (teaching(), sample("finds"), sample("rejected")) == ([True, True], [0, 0, 0], [0, 0, 0])


def test_a_changed_collection_outdates_the_audit_and_old_answers_still_teach_nothing():
    run("review", "--audit", stdin="yy")
    before = report()
    rows("rescore", "--topic", SPORTS)
    after = report()
    assert (before["audit"]["is_outdated"], after["audit"]["is_outdated"]) == (False, True)
    assert after["precision"] == before["precision"]
    assert "Outdated" in run("report").stdout
    assert "new sample" in run("review", "--audit", "--next", 1).stderr
    assert (report()["audit"]["number"], report()["precision"]) == (2, None)
    run("results", "-o", "all.jsonl")
    rows("mark", "--from", "all.jsonl")
    assert teaching() == [False, False]


def test_the_report_has_what_a_methods_section_needs(site):
    made = report()
    assert (made["seeds"], made["stated_topic"]) == ([site.url()], {"categories": ["Health"]})
    assert (made["options"]["max_pages"], made["options"]["min_relevance"]) == (1000, 0.5)
    assert made["created_at"] <= made["first_fetched_at"] <= made["last_fetched_at"] <= made["reported_at"]
    assert (made["pages"], made["finds"]) == (len(rows("results")), len(rows("results", "--finds")))
    others = {name: count for name, count in made["outcomes"].items() if name != "find"}
    assert others == dict.fromkeys(("off_topic", "listing", "duplicate", "failed", "not_judged"), 1)
    assert made["not_fetched"]["robots"] == 1
    text = run("report").stdout
    assert all(words in text for words in (site.url(), made["version"], "never fetched", "robots.txt"))


def test_the_page_keeps_text_as_text_and_never_replaces_a_store():
    execute("UPDATE _crawls SET name = ?, topic_description = ?", MARKUP, MARKUP)
    assert "\x1b" not in run("report", color=True).stdout
    run("review", "--audit", stdin="yy")
    assert run("report", "-o", "report.html").stdout == ""
    page = LexborHTMLParser(Path("report.html").read_text("utf-8"))
    assert not page.css("script")
    assert all(words in page.text() for words in ("<script>", "95% interval", "wanted (audit)"))
    assert_refused(run("report", "-o", "report.pdf"), "does not tell its format")
    assert_refused(run("report", "-o", DB, "--format", "html"), "store")
    assert query(DB, "SELECT * FROM results")


def test_the_report_holds_no_password(postgresql_url):
    run("copy", DB, postgresql_url)
    for output_format in ("table", "jsonl", "html"):
        result = run("report", "--db", postgresql_url, "--format", output_format)
        assert result.exit_code == 0
        assert PASSWORD not in result.output
