"""`classify` gives a relevance, with no crawl."""

import pytest

import skimhound
from tests.support.commands import DEMO_SITE, assert_refused, demo_pages, json_lines, run
from tests.support.site import Site

RISOTTO, STOCK, SOUP, PENSION = (
    DEMO_SITE / f"{name}.html"
    for name in ("kitchen/risotto", "kitchen/stock", "kitchen/lentil-soup", "money/pension")
)


@pytest.mark.parametrize(
    ("options", "statement"),
    [
        (["--about", "cooking"], {"about": "cooking"}),
        (["--topic", "food & dining"], {"categories": "Food & Dining"}),
        (["--like", RISOTTO, "--unlike", PENSION], {"like": RISOTTO, "unlike": PENSION}),
    ],
)
def test_it_is_the_relevance_that_python_gives(options, statement):
    verdicts = json_lines(run("classify", STOCK, PENSION, "--json", *options).stdout)
    topic = skimhound.Topic(**statement)
    expected = [topic.relevance(page.read_bytes()) for page in (STOCK, PENSION)]
    assert [verdict["relevance"] for verdict in verdicts] == expected
    assert [verdict["on_topic"] for verdict in verdicts] == [True, False]


def test_urls_a_thin_page_and_a_failure():
    with Site(demo_pages()) as site:
        urls = map(site.url, ("/gallery.html", "/money/pension.html", "/missing"))
        options = "--like", site.url("/kitchen/risotto.html"), "--delay", "0", "--json"
        verdicts = json_lines(run("classify", *urls, *options).stdout)
    assert [verdict["on_topic"] for verdict in verdicts] == [True, False, None]
    assert (verdicts[0]["method"], verdicts[2]["relevance"]) == ("links", None)


def test_the_table_and_the_line():
    header, row = run("classify", STOCK, "--about", "cooking", "--min-relevance", "1").stdout.splitlines()
    assert (header.split()[:4], row.split()[1]) == (["RELEVANCE", "ON", "TOPIC", "CATEGORY"], "no")
    assert "relevance" not in json_lines(run("classify", STOCK, "--json").stdout)[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--unlike", SOUP], "need a topic"),
        (["--min-relevance", "0.7"], "need a topic"),
        (["--about", "soup", "--min-relevance", "70"], "at most 1"),
        (["--about", " "], "needs some words"),
        (["--topic", "Soup"], "Unknown category"),
        (["--like", "missing.html"], "no file or folder"),
        (["-", "--like", "-"], "only once"),
    ],
)
def test_a_wrong_topic(options, cause):
    assert_refused(run("classify", STOCK, *options), cause)
