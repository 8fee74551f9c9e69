"""The scoring of finds, and the rules that make tasks."""

import re
import tomllib
from dataclasses import replace

import pytest

from benchmarks.finds.scoring import Figures, score, user_wants, ways
from benchmarks.finds.sections import read_document, section, wanted_and_neutral
from benchmarks.finds.sites import Site
from benchmarks.finds.tasks import RULES, Task

WANTED = ("/a", "/b", "/c", "/d", "/e")
TASK = Task(Site("site", ()), "bees", "en", "bees", "/home", WANTED[:3], frozenset(WANTED), frozenset(["/n"]))
PROSE = "<p>" + "Some words of the page itself. " * 30
UP = '<link rel="up" href="{}">'
DOCUMENTS = {
    path: read_document(path, markup.encode())
    for path, markup in {
        "/bees.html": '<a href="hives.html">Hives and how to build them</a>' * 9,
        "/hives.html": UP.format("bees.html") + PROSE,
        "/frames.html": UP.format("hives.html#top") + PROSE,
        "/fruit/index.html": '<div class="toctree-wrapper"><a href="../pears.html">Pears</a></div>' + PROSE,
        "/pears.html": "<p>Bees visit pears. Bees need them, and they need bees." + PROSE,
        "/tools.html": f'<nav>Bees, bees, bees</nav><div role="main">A bee.{PROSE}</div>',
    }.items()
}


def test_seeds_and_neutral_pages_count_neither_way():
    requested = ["/a", "/b", "/c", "/d", "/n", "/x", "/y", "/y"]
    figures = score(TASK, ["/a"], ["/a", "/b", "/c", "/n", "/x"], requested)
    assert figures == Figures(precision=2 / 3, recall=2 / 4, f1=4 / 7, fetched=3 / 4, requests=6 / 4)


def test_a_crawl_with_no_finds_scores_nothing():
    assert score(TASK, ["/home"], [], ["/home"]) == Figures(0, 0, 0, 0, 0)


def test_the_user_wants_neutral_pages_too():
    assert [user_wants(TASK, path) for path in ("/a", "/n", "/x")] == [True, True, False]


def test_the_three_ways():
    assert [(way.seeds, way.about, way.opaque) for way in ways(TASK)] == [
        (WANTED[:3], None, False),
        (("/a",), None, True),
        (("/home",), "bees", False),
    ]
    assert ways(TASK, tunnel=True)[-1].tunnel == 1
    assert len(ways(replace(TASK, home=None), tunnel=True)) == 2


@pytest.mark.parametrize(
    ("rules", "paths"),
    [
        (["/f*"], {"/frames.html", "/fruit/index.html"}),
        (["under /bees.html"], {"/bees.html", "/hives.html", "/frames.html"}),
        (["under /fruit/index.html", "/tools.html"], {"/fruit/index.html", "/pears.html", "/tools.html"}),
        (["under /bees.html", "not under /hives.html"], {"/bees.html"}),
    ],
)
def test_rules_name_a_section(rules, paths):
    assert section(DOCUMENTS, rules) == paths


def test_a_rule_that_matches_nothing_is_an_error():
    with pytest.raises(ValueError, match="wasps"):
        section(DOCUMENTS, ["/wasps*"])


def test_bare_indexes_and_pages_that_often_name_the_subject_are_neutral():
    wanted, neutral = wanted_and_neutral(DOCUMENTS, ["under /bees.html"], r"\bbee")
    assert wanted == {"/hives.html", "/frames.html"}
    assert neutral == {"/bees.html", "/pears.html"}


def test_no_reported_manual_is_fitted_on():
    for manual in tomllib.loads(RULES.read_text(encoding="utf-8"))["manuals"].values():
        assert not re.match(r"python[\d.]*-doc|postgresql-doc|python-django-doc|gimp-help", manual["package"])
