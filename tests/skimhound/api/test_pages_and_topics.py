"""`read`, `Topic` and `classify`, which need no crawl."""

import inspect
import pickle

import numpy as np
import pytest

import skimhound
from skimhound import InputError, Topic
from tests.support.commands import DEMO_SITE, code_blocks, demo_pages, json_lines, run
from tests.support.crawling import HEALTH
from tests.support.pdf import pdf
from tests.support.site import Site

PAGES = demo_pages()
RISOTTO, STOCK, PENSION = (
    PAGES[f"/{name}.html"] for name in ("kitchen/risotto", "kitchen/stock", "money/pension")
)


def test_a_page_has_what_the_command_prints():
    file = DEMO_SITE / "kitchen" / "risotto.html"
    (printed,) = json_lines(run("classify", file, "--text", "--markdown").stdout)
    page = skimhound.read(file.read_bytes())
    names = ("title", "text", "markdown", "language", "kind", "published_at", "author")
    assert {name: getattr(page, name) for name in names} == {name: printed[name] for name in names}


def test_links_are_absolute_and_survive_pickling():
    page = skimhound.read(RISOTTO, url="https://example.org/kitchen/risotto.html")
    copy = pickle.loads(pickle.dumps(page))
    assert ("https://example.org/", "Home") in [(link.url, link.anchor) for link in copy.links]
    assert (copy.markdown, copy.kind, copy.url) == (page.markdown, "article", page.url)


def test_a_pdf_and_the_content_type():
    assert "Doctors treat the disease" in skimhound.read(pdf(HEALTH)).text
    greek = "<p>Καλημέρα</p>".encode("iso-8859-7")
    assert skimhound.read(greek, content_type=b"text/html; charset=iso-8859-7").text == "Καλημέρα"
    assert "<b>" in skimhound.read("Write <b> for bold words.", content_type="text/plain").text


@pytest.mark.parametrize("content", [None, np.nan, 3, ["<p>a</p>"], DEMO_SITE])
def test_what_is_no_page_is_refused(content):
    for call in (skimhound.read, skimhound.load_model().classify, Topic(about="soup").relevance):
        with pytest.raises(InputError, match="must be its HTML"):
            call(content)


def test_a_url_is_not_taken_for_a_page():
    for call in (skimhound.read, Topic(about="soup").relevance):
        with pytest.raises(InputError, match="nothing is fetched"):
            call("http://127.0.0.1:9/soup")


def test_a_page_that_cannot_be_read():
    broken = b"%PDF-1.7 and no more"
    with pytest.raises(InputError, match="PDF"):
        skimhound.read(broken)
    assert "PDF" in skimhound.load_model().classify(broken).reason
    assert Topic(about="soup").relevance(broken) == 0


@pytest.mark.parametrize(
    "statement",
    [
        {"about": "cooking"},
        {"categories": "food & dining"},
        {"like": RISOTTO},
        {"like": [RISOTTO.encode()], "unlike": [skimhound.read(PAGES["/money/mortgage.html"])]},
        {"like": (file for file in [DEMO_SITE / "kitchen" / "risotto.html"])},
        {"like": str(DEMO_SITE / "kitchen"), "about": "cooking"},
    ],
)
def test_each_way_to_state_a_topic(statement):
    topic = Topic(**statement)
    assert 0 <= topic.relevance(PENSION) < 0.5 < topic.relevance(STOCK) <= 1
    assert topic.relevance(skimhound.read(STOCK)) == topic.relevance(STOCK.encode()) == topic.relevance(STOCK)
    assert type(topic.relevance(STOCK)) is float


def test_an_example_that_is_a_url_is_fetched():
    with Site(PAGES) as site:
        topic = Topic(like=site.url("/kitchen/risotto.html"))
    assert topic.relevance(PENSION) < 0.5 < topic.relevance(STOCK)


def test_unlike_lowers_the_pages_that_are_like_it():
    soup = PAGES["/kitchen/lentil-soup.html"]
    assert Topic(about="cooking", unlike=soup).relevance(soup) < Topic(about="cooking").relevance(soup)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ({}, "needs some words"),
        ({"unlike": RISOTTO}, "needs some words"),
        ({"about": ["a", "b"]}, "about takes a str"),
        ({"categories": ["Soup"]}, "Unknown category"),
        ({"like": [None]}, "not None"),
        ({"like": DEMO_SITE / "missing.html"}, "missing.html"),
    ],
)
def test_a_wrong_topic(statement, cause):
    with pytest.raises(InputError, match=cause):
        Topic(**statement)


def test_the_manuals_example(capsys):
    exec(code_blocks("reference/python.md", "python")[-1], {})
    facts, verdict, relevance = capsys.readouterr().out.splitlines()
    assert facts == "Onion soup en https://example.org/bread"
    assert verdict.startswith("Food & Dining ")
    assert float(relevance) > 0.5


def test_every_public_name_is_there_and_described():
    assert set(skimhound.__all__) <= set(dir(skimhound))
    assert [name for name in skimhound.__all__ if not inspect.getdoc(getattr(skimhound, name))] == []
