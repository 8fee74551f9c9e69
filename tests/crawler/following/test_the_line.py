"""Where a topic ends on a site whose pages all share its words, and how the user moves that line."""

import random

import pytest

from crawler import engine
from crawler.policy import leasing
from skimhound.crawl_report import print_summary
from tests.support.commands import assert_refused, json_lines, run
from tests.support.crawling import HEALTH, SPORT, crawl, gallery, health, query, results, sport
from tests.support.handbook import CHAPTERS, chapter, contents, handbook
from tests.support.site import html

SEARCH, REPLICATION = chapter("Text search"), chapter("Replication")
ONE_AT_A_TIME = {"CONCURRENT_REQUESTS": "1"}


@pytest.fixture
def book(site):
    site.pages = handbook()
    return site


def focus(db, site, *paths, **options):
    return crawl(db, *map(site.url, paths), topic=(), name="book", settings=ONE_AT_A_TIME, **options)


def finds(db):
    return {path for path, row in results(db).items() if row["is_find"]}


def f1(db, wanted):
    return 2 * len(finds(db) & set(wanted)) / (len(finds(db)) + len(wanted))


def said(summary, capsys):
    capsys.readouterr()
    print_summary(summary)
    return capsys.readouterr().err


def command(db, *arguments):
    result = run(*arguments, "--db", db, "--format", "jsonl")
    assert result.exit_code == 0, result.stderr
    return json_lines(result.stdout)


@pytest.mark.parametrize(
    ("paths", "about"), [(SEARCH[3:4], None), (SEARCH[2:9:3], None), (["/"], "text search")]
)
def test_a_chapter_is_told_from_the_rest_of_its_manual(db, book, paths, about):
    focus(db, book, *paths, about=about)
    assert f1(db, SEARCH) >= 0.85


def test_a_crawl_ends_when_its_subject_is_exhausted_and_can_be_told_to_go_on(db, book, capsys):
    others = [(path, "See also") for title in list(CHAPTERS)[1:] for path in chapter(title)]
    book.pages[SEARCH[0]] += html(menu=others)
    summary = focus(db, book, *SEARCH[:3])
    assert (summary.stop_reason, set(SEARCH) - set(book.paths)) == ("exhausted", set())
    assert "--keep-going" in said(summary, capsys)
    assert focus(db, book, *SEARCH[:3]).new_pages == 0
    command(db, "rescore", "--min-relevance=0.4")
    assert focus(db, book, *SEARCH[:3]).new_pages > 0
    assert focus(db, book, *SEARCH[:3], keep_going=True).stop_reason == "finished"
    assert {path for path, _ in others} <= set(book.paths)
    assert len(book.paths) == len(set(book.paths))


def test_following_all_never_ends_early(db, book):
    assert focus(db, book, *SEARCH[:3], follow="all").stop_reason == "finished"
    assert set(book.paths) == set(book.pages) - {"/"}


@pytest.mark.parametrize("about", [None, "medicine and disease"])
def test_a_site_that_is_all_on_the_topic_stays_so_with_a_warning(db, site, capsys, about):
    chance, sentences = random.Random(0), sorted(set(HEALTH.strip().split(". ")))
    paths = [f"/{n}" for n in range(40)]
    for path in paths:
        words = chance.choices(" ".join(chance.sample(sentences, 3)).split(), k=120)
        site.pages[path] = html(" ".join(words[:3]), " ".join(words), chance.sample(paths, 8))
    summary = focus(db, site, *paths[:3], about=about)
    assert len(finds(db)) >= 38
    assert "nearly every page passed" in said(summary, capsys)


def test_many_seeds_from_one_template_are_finds_and_lead_to_their_like(db, site):
    template = (
        "We are hiring a {0} to join our growing team in {1}. You will enjoy a good salary, a pension, "
        "flexible hours and thirty days of holiday. Applicants need three years of experience as a {0}. Send "
        "your application with a cover letter to our recruiter. We are an equal opportunity employer, and "
        "interviews take place in {1}. The position is permanent and full time. Duties include {2}."
    )
    jobs = [
        "baker",
        "nurse",
        "plumber",
        "teacher",
        "driver",
        "chemist",
        "tailor",
        "clerk",
        "welder",
        "florist",
        "pilot",
        "lawyer",
    ]
    towns = [
        "Leeds",
        "York",
        "Bath",
        "Hull",
        "Derby",
        "Exeter",
        "Dover",
        "Luton",
        "Truro",
        "Ely",
        "Ripon",
        "Wells",
    ]
    paths, chance = [f"/jobs/{job}" for job in jobs], random.Random(0)
    for path, job, town in zip(paths, jobs, towns, strict=True):
        text = template.format(job, town, " ".join(chance.sample(sorted(set(HEALTH.split())), 14)))
        site.pages[path] = html(f"Vacancy: {job} in {town}", text, [*paths[8:], "/club"])
    site.pages["/club"] = html("Football results", SPORT)
    focus(db, site, *paths[:8])
    assert finds(db) == set(paths)


def test_words_get_through_a_plain_hub_in_the_home_pages_menu(db, book):
    news = [(f"/news/{n}", f"Quarterly results number {n}") for n in range(30)]
    book.pages["/docs"] = book.pages["/"]
    book.pages["/"] = html("Welcome", SPORT, news, [("/docs", "Documentation")])
    book.pages |= {path: html(title, f"{SPORT} {title}") for path, title in news}
    focus(db, book, "/", about="text search", max_pages=50)
    assert book.paths[1] == "/docs"
    assert len(finds(db) & set(SEARCH)) >= 10


def test_a_crawl_with_no_find_prints_the_tunnel_that_reaches_the_subject(db, book, capsys):
    book.pages["/docs"] = contents("Documentation", [("/old", "Version 1"), ("/new", "Version 2")] * 3)
    book.pages["/new"] = book.pages["/"]
    book.pages["/"] = html("Welcome", SPORT, [], [("/docs", "Documentation"), ("/club", "Club")])
    book.pages["/club"] = html("Football results", SPORT + "The fans sang. " * 40)
    text = said(focus(db, book, "/", about="text search"), capsys)
    assert "no page is a find" in text
    assert "--tunnel 1" in text
    assert "--tunnel" not in said(focus(db, book, "/", about="text search", tunnel=1), capsys)
    assert f1(db, SEARCH) >= 0.8


def test_a_list_is_not_on_topic_for_one_common_word(db, site):
    entries = ["New opening hours", "Parking for visitors", "Fire alarm system tested", "Canteen menu"] * 3
    site.pages = {
        "/": html("Welcome", SPORT, [("/list", "Notices")]),
        "/list": contents("Notices", [(f"/{n}", entry) for n, entry in enumerate(entries)]),
    }
    focus(db, site, "/", about="lymphatic system")
    assert (results(db)["/list"]["is_listing"], results(db)["/list"]["on_topic"]) == (True, False)


def test_a_page_with_the_very_words_in_its_title_is_a_find_in_any_language(db, site):
    text = (
        "Ein Paketfilter prüft die Pakete, die ein Netz erreichen oder verlassen, und lässt nur jene durch, "
        "die bestimmten Regeln entsprechen. Der Kern verwaltet dazu mehrere Tabellen mit Ketten von Regeln. "
    ) * 4
    site.pages = {
        "/": html("Willkommen", SPORT, ["/14"]),
        "/14": html("14.2. Firewall oder Paketfilter", text),
    }
    focus(db, site, "/", about="Firewall")
    assert finds(db) == {"/14"}


def test_a_link_that_is_plainly_on_topic_goes_before_the_probes(db, site):
    entries = [(f"/memo/{n}", f"Office memo {n}") for n in range(99)]
    site.pages = {"/": contents("Index", [*entries, ("/puffin", "Sea birds of the coast")])}
    focus(db, site, "/", about="sea birds", max_pages=5)
    assert site.paths[1] == "/puffin"


def test_marks_move_the_pages_like_theirs_until_they_are_cleared(db, book):
    focus(db, book, *SEARCH[:3], follow="all")
    before = finds(db)
    command(db, "mark", *(f"--wanted={book.url(path)}" for path in REPLICATION[1::4]))
    assert f1(db, SEARCH + REPLICATION) >= 0.85
    command(db, "mark", *(f"--clear={book.url(path)}" for path in REPLICATION[1::4]))
    assert finds(db) == before


def test_marks_steer_the_crawl_when_it_goes_on(db, book):
    focus(db, book, *SEARCH[:3])
    seen = [path for path in REPLICATION if path in book.paths]
    assert 0 < len(seen) < 6
    command(db, "mark", *(f"--wanted={book.url(path)}" for path in seen))
    focus(db, book, *SEARCH[:3])
    assert f1(db, SEARCH + REPLICATION) >= 0.85


def test_pages_like_those_of_unlike_are_less_relevant(tmp_path, book):
    relevances = []
    for unlike in (), tuple(map(book.url, REPLICATION[:2])):
        db = tmp_path / f"{len(unlike)}.db"
        focus(db, book, SEARCH[0], REPLICATION[5], unlike=unlike, follow="all")
        relevances.append(sum(results(db)[path]["relevance"] for path in REPLICATION[6:]))
    assert relevances[1] < 0.8 * relevances[0]


def test_the_line_is_moved_by_crawl_and_by_rescore(db, book):
    focus(db, book, *SEARCH[:3], follow="all", min_relevance=1)
    rows = results(db).values()
    assert all(row["on_topic"] == (row["relevance"] >= 1) for row in rows)
    requests, few = len(book.paths), finds(db)
    command(db, "rescore", "--min-relevance=0.3")
    assert all(row["on_topic"] == (row["relevance"] >= 0.3) for row in results(db).values())
    assert (finds(db) > few, len(book.paths)) == (True, requests)
    assert_refused(run("rescore", "--min-relevance=7", "--db", db), "at most 1")


def test_a_topic_given_to_rescore_replaces_the_old_one_unless_it_extends_it(db, book):
    focus(db, book, "/", about="text search", follow="all")
    command(db, "rescore", "--about=replication", "--extend")
    assert f1(db, SEARCH + REPLICATION) >= 0.8
    command(db, "rescore", "--about=replication")
    assert finds(db) & set(SEARCH) == set()
    refused = run("rescore", "--extend", "--db", db)
    assert (refused.exit_code, "needs something to add" in refused.stderr) == (2, True)


@pytest.mark.parametrize("first", ["words", "category"])
def test_words_and_a_category_extend_each_other(db, site, first):
    site.pages = {"/": sport("/health"), "/health": health()}
    stated = {"about": "football"} if first == "words" else {}
    crawl(db, site.url(), topic=() if stated else ("Health",), **stated)
    assert len(finds(db)) == 1
    command(db, "rescore", "--extend", "--topic=Health" if stated else "--about=football")
    assert finds(db) == {"/", "/health"}


def test_a_reply_stays_held_for_the_archive_while_a_revision_may_want_it(db, book, tmp_path):
    options = {"warc": str(tmp_path / "finds.warc"), "follow": "all"}
    focus(db, book, SEARCH[0], max_pages=30, **options)
    assert len(query(db, "SELECT id FROM _replies")) == 30 - sum(
        row["on_topic"] for row in results(db).values()
    )
    focus(db, book, SEARCH[0], max_pages=100, **options)
    assert query(db, "SELECT id FROM _replies") == []


def test_a_page_does_not_wait_for_probes_that_an_exhausted_crawl_will_not_send(db, site, monkeypatch):
    for module in (engine, leasing):
        monkeypatch.setattr(module, "least_promise", lambda context: 0.7)
    site.pages = {"/": gallery("/a", "/b"), "/a": health(), "/b": health()}
    assert crawl(db, site.url()).stop_reason == "exhausted"
    assert (site.paths, query(db, "SELECT id FROM _frontier WHERE state = 'waiting'")) == (["/"], [])
