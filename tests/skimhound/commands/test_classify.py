import csv
import io
import subprocess
import sys
import threading

import pytest

from classifier.verdict import MAX_PROBES
from tests.support.commands import (
    DEMO_SITE,
    assert_refused,
    demo_pages,
    json_lines,
    run,
    write_json_lines,
)
from tests.support.site import Reply, Site, redirect

FOOD, SPORT = "Food & Dining", "Sports & Fitness"
PAGES = demo_pages()
SOUP, DERBY, GALLERY = "/kitchen/lentil-soup.html", "/sport/derby.html", "/gallery.html"


@pytest.fixture
def site():
    with Site(PAGES) as site:
        yield site


def verdicts(*arguments, stdin=None, exit_status=0):
    result = run("classify", "--json", *arguments, stdin=stdin)
    assert result.exit_code == exit_status, result.stderr
    return json_lines(result.stdout)


def test_a_file_gets_a_verdict_with_the_public_fields():
    path = DEMO_SITE / SOUP[1:]
    (verdict,) = verdicts(path)
    fields = "url title category score method alternatives terms reason model kind published_at author"
    assert " ".join(verdict) == f"{fields} language"
    assert (verdict["url"], verdict["category"], verdict["method"]) == (str(path), FOOD, "text")


def test_table_and_csv():
    header, line = run("classify", "-", stdin=PAGES[DERBY]).stdout.splitlines()
    assert header.startswith("CATEGORY")
    assert line.startswith(SPORT)
    output = run("classify", "-", "--format", "csv", stdin=PAGES[DERBY]).stdout
    (row,) = csv.DictReader(io.StringIO(output.removeprefix("\ufeff")))
    assert (row["category"], row["title"]) == (SPORT, "A late goal settles the derby")


def test_cannot_tell_is_a_success():
    (verdict,) = verdicts("-", stdin="<p></p>")
    assert verdict["category"] is None
    assert verdict["reason"]


def test_a_thin_page_by_url_is_probed(site):
    (verdict,) = verdicts(site.url(GALLERY), "--delay", 0)
    assert (verdict["category"], verdict["method"]) == (FOOD, "links")
    assert len(site.paths) == 1 + MAX_PROBES


def test_a_thin_row_uses_the_other_rows_and_no_network(site, tmp_path):
    paths = [GALLERY, *(path for path in PAGES if path != GALLERY)]
    rows = ({"url": site.url(path), "html": PAGES[path]} for path in paths)
    found = verdicts(write_json_lines(tmp_path / "pages.jsonl", rows))
    assert [verdict["url"] for verdict in found] == [site.url(path) for path in paths]
    assert (found[0]["category"], found[0]["method"]) == (FOOD, "links")
    assert site.hits == []


def test_a_thin_saved_page_uses_the_files_that_it_links_to():
    (verdict,) = verdicts(DEMO_SITE / GALLERY[1:])
    assert (verdict["category"], verdict["method"]) == (FOOD, "links")


def test_a_thin_page_on_standard_input_has_no_neighbours():
    (verdict,) = verdicts("-", stdin=PAGES[GALLERY])
    assert verdict["method"] == "text"


def test_fetches_overlap_and_keep_the_order_of_the_input(site, tmp_path):
    second_was_asked_for = threading.Event()
    site.pages["/first"] = lambda _: PAGES[SOUP] if second_was_asked_for.wait(10) else Reply(status=500)
    site.pages["/second"] = lambda _: second_was_asked_for.set() or redirect(DERBY)
    rows = [{"url": site.url("/first")}, {"url": "name", "html": PAGES[SOUP]}, {"url": site.url("/second")}]
    found = verdicts(write_json_lines(tmp_path / "a.jsonl", rows), "--delay", 0)
    assert [verdict["url"] for verdict in found] == [row["url"] for row in rows]
    assert [verdict["category"] for verdict in found] == [FOOD, FOOD, SPORT]


def test_urls_that_give_no_page_keep_their_place(site):
    site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", content_type="text/plain")
    site.pages["/paper"] = Reply(b"%PDF-1.4", content_type="application/pdf")
    urls = "\n".join(map(site.url, ["/gone", "/private", "/paper", SOUP]))
    *failed, good = verdicts("-", "--delay", 0, stdin=urls, exit_status=1)
    for verdict, cause in zip(failed, ["404", "robots.txt", "not a whole PDF"], strict=True):
        assert verdict["category"] is None
        assert cause in verdict["reason"]
    assert good["category"] == FOOD
    assert "/private" not in site.paths


def test_a_bad_row_is_reported_and_the_rest_go_on(tmp_path):
    source = write_json_lines(tmp_path / "a.jsonl", [{"html": PAGES[SOUP]}, [], {"html": PAGES[DERBY]}])
    result = run("classify", source, "--json")
    assert [verdict["category"] for verdict in json_lines(result.stdout)] == [FOOD, None, SPORT]
    assert result.exit_code == 2
    assert "a.jsonl, line 2" in result.stderr


def test_bad_input_gets_one_line(site, tmp_path):
    (tmp_path / "cut.model").write_bytes(b"PK\x03\x04")
    assert_refused(run("classify", DEMO_SITE, tmp_path / "missing.html"), "missing.html")
    assert_refused(run("classify", "http://"), "not a valid URL")
    assert_refused(run("classify", DEMO_SITE, "--model", tmp_path / "cut.model"), "cut.model")
    assert_refused(run("classify", site.url("/gone"), "--delay", 0), "404", exit_status=1)


def test_a_closed_pipe_ends_quietly(site, tmp_path):
    rows = [{"url": site.url(SOUP)}, {"html": PAGES[SOUP]}] * 2000
    source = write_json_lines(tmp_path / "a.jsonl", rows)
    command = [sys.executable, "-m", "skimhound", "classify", source, "--json", "--delay", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert FOOD.encode() in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
