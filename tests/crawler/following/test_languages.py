"""`--language` keeps a crawl's finds to some languages, and leads it to them."""

import gzip

import pytest

from skimhound.crawl_report import print_summary
from tests.support.bilingual_site import (
    ABOUT,
    ENGLISH_PAGES,
    GERMAN_PAGES,
    bilingual_pages,
    english,
    english_hub,
    german,
    tree,
)
from tests.support.commands import assert_refused, json_lines, run
from tests.support.crawling import SPORT, crawl, gallery, query, results, scrapy_crawl
from tests.support.site import Reply, html

ONE_AT_A_TIME = {"CONCURRENT_REQUESTS": "1"}


@pytest.fixture(autouse=True)
def bilingual(site):
    site.pages = bilingual_pages()


def focus(db, site, *languages, **options):
    # A low line, as these tests are not about how well a topic is judged.
    options = {"topic": (), "about": ABOUT, "min_relevance": 0.2, "name": "both"} | options
    return crawl(db, site.url(), language=languages or None, settings=ONE_AT_A_TIME, **options)


def finds(db):
    return {path for path, row in results(db).items() if row["is_find"]}


def command(db, *arguments):
    result = run(*arguments, "--db", db, "--format", "jsonl")
    assert result.exit_code == 0, result.stderr
    return json_lines(result.stdout)


def test_an_english_home_page_leads_to_the_german_section_and_not_down_the_english(db, site, capsys):
    summary = focus(db, site, "German")
    assert finds(db) == set(GERMAN_PAGES)
    assert set(site.paths) - set(GERMAN_PAGES) == {"/", "/health", "/sport"}
    row = results(db)["/health"]
    assert (row["language"], row["on_topic"], row["relevance"] >= 0.2) == ("en", 0, True)
    assert query(db, "SELECT 1 FROM _revisions")
    print_summary(summary)
    assert "Kept out by --language: 3 pages (English 3)." in capsys.readouterr().err
    assert "It keeps to German" in run("results", "--db", db).stderr
    (report,) = command(db, "report")
    assert (report["outcomes"], report["options"]["language"]) == ({"find": 13, "other_language": 3}, ["de"])


def test_a_small_budget_goes_to_the_wanted_language(db, site):
    links = [(path, "Treating the disease") for path in ENGLISH_PAGES]
    site.pages["/"] = english(*links, menu=[("/gesundheit", "Deutsch")])
    focus(db, site, "de", max_pages=1 + len(GERMAN_PAGES))
    assert finds(db) == set(GERMAN_PAGES)


def test_revisions_do_not_bring_the_translations_forward(db, site):
    english_pages = tree(english, "/en/disease", "Treating the disease", 3)
    german_pages = tree(german, "/de/disease", "Die Krankheit behandeln", 3)
    site.pages = english_pages | {
        path: page + html(menu=[(path.replace("de", "en", 1), "English")])
        for path, page in german_pages.items()
    }
    site.pages["/"] = english(
        *((path, "Treating the disease") for path in english_pages), menu=[("/de/disease", "DE")]
    )
    focus(db, site, "de", max_pages=1 + len(german_pages))
    assert finds(db) == set(german_pages)


@pytest.mark.parametrize(
    "link", [("/a", "Deutsch"), ("/de/a", "more"), ("/a", "Wie wir eine Krankheit behandeln")]
)
def test_a_signpost_is_followed_even_from_an_off_topic_page(db, site, link):
    site.pages = {
        "/": english("/sport"),
        "/sport": html("Football results", SPORT, [link, "/other"]),
        link[0]: german(),
    }
    focus(db, site, "de")
    assert (finds(db), site.paths) == ({link[0]}, ["/", "/sport", link[0]])


def test_a_hub_in_another_language_has_its_entries_tried_but_leads_no_deeper(db, site):
    plain, deeper = (
        [f"/plain/{name}" for name in "abcdefghijkl"],
        [f"/deeper/{name}" for name in "abcdefghijkl"],
    )
    site.pages = {path: english(*deeper) for path in plain + deeper} | {
        "/": english(("/hub", "Disease")),
        "/hub": english_hub("/hidden", "/inner", *plain),
        "/inner": english_hub(*deeper),
        "/hidden": german("/beyond"),
        "/beyond": german(),
    }
    focus(db, site, "de", keep_going=True)
    assert results(db)["/hub"]["is_listing"]
    assert (finds(db), set(site.paths) & set(deeper)) == ({"/hidden", "/beyond"}, set())
    focus(db, site, tunnel=1)
    assert set(deeper) <= set(site.paths)


def test_a_sitemap_gives_the_wanted_language_first(db, site):
    site.pages = {
        f"/{tag}/disease-{name}": page() for tag, page in (("en", english), ("de", german)) for name in "abcd"
    }
    entries = "".join(f"<url><loc>{site.url(path)}</loc></url>" for path in site.pages)
    site.pages |= {
        "/": english(),
        "/sitemap.xml": Reply(f"<urlset>{entries}</urlset>", content_type="text/xml"),
    }
    focus(db, site, "de", sitemaps=True, max_pages=5)
    assert finds(db) == {f"/de/disease-{name}" for name in "abcd"}


def test_a_page_of_unknown_language_is_not_kept_out(db, site):
    site.pages = {"/": gallery("/a", "/b"), "/a": english(), "/b": english()}
    crawl(db, site.url(), language=("de",))
    rows = results(db)
    assert [(rows[path]["language"], rows[path]["on_topic"]) for path in ("/", "/a")] == [
        (None, 1),
        ("en", 0),
    ]


def test_the_languages_are_kept_on_resuming_and_can_be_changed(db, site):
    focus(db, site, "de", max_pages=5, name=None)
    focus(db, site, name=None)
    assert finds(db) == set(GERMAN_PAGES)
    focus(db, site, "en-GB", name=None)
    assert finds(db) == {"/", *ENGLISH_PAGES}
    focus(db, site, "any", name=None)
    assert finds(db) == {"/", *ENGLISH_PAGES, *GERMAN_PAGES}
    assert len(site.paths) == len(set(site.paths))


def test_rescore_keeps_the_languages_or_changes_them(db, site):
    focus(db, site, "de")
    assert command(db, "rescore") == []
    changes = command(db, "rescore", "--language", "en")
    assert {change["url"] for change in changes if change["find"] == "gained"} == {
        site.url(),
        site.url("/health"),
    }
    focus(db, site)
    assert finds(db) == {"/", *ENGLISH_PAGES}
    command(db, "rescore", "--language=")
    assert finds(db) == {"/", *ENGLISH_PAGES, *GERMAN_PAGES}


def test_a_mark_wins_for_its_own_page_alone(db, site):
    focus(db, site, "de")
    command(db, "mark", "--wanted", site.url("/health"))
    focus(db, site)
    assert results(db)["/health/one"]["relevance"] >= 0.2
    assert finds(db) - set(GERMAN_PAGES) == {"/health"}
    command(db, "mark", "--clear", site.url("/health"))
    assert finds(db) == set(GERMAN_PAGES)


def test_review_asks_only_about_the_wanted_languages(db, site):
    focus(db, site, "de")
    asked = [page["url"] for page in command(db, "review", "--next", 5)]
    assert set(asked) <= set(map(site.url, GERMAN_PAGES))


def test_a_refresh_goes_by_the_language_that_a_page_has_now(db, site):
    focus(db, site, "de")
    site.pages |= {"/gesundheit/one/one": english(), "/new": english(), "/neu": german()}
    site.pages["/"] += html(menu=["/new", "/neu"])
    focus(db, site, refresh=True)
    assert "/new" in site.paths
    assert finds(db) == {*GERMAN_PAGES, "/neu"} - {"/gesundheit/one/one"}


def test_only_the_wanted_language_is_archived(db, site, tmp_path):
    focus(db, site, "de", warc=str(tmp_path / "finds.warc.gz"))
    archive = gzip.decompress((tmp_path / "finds.warc.gz").read_bytes())
    assert (archive.count(b"<title>Eine"), archive.count(b"<title>Treating")) == (len(GERMAN_PAGES), 0)


def test_why_names_the_language(db, site):
    focus(db, site, "de", "fr")
    page, link, other, german_page = (
        command(db, "why", site.url(path))[0]
        for path in ("/health", "/health/one", "/sport", "/gesundheit/one/one")
    )
    cause = "is in English, and the crawl keeps to German or French"
    assert page["reason"].endswith(f"It {cause}, so it is no find. Otherwise it would be on topic.")
    assert (page["language"], page["remedy"]) == ("en", ["--language", "de,fr,en"])
    assert (cause in link["reason"], link["remedy"]) == (True, ["--tunnel", "1"])
    assert (other["reason"].endswith("off topic in any language."), other["remedy"]) == (True, None)
    assert german_page["reason"].endswith("It is on topic: a find.")


def test_results_are_filtered_by_language(db, site):
    focus(db, site, follow="all")

    def languages(*options):
        return {row["language"] for row in command(db, "results", *options)}

    assert languages("--language", "de-AT,fr") == languages("--language", "german", "--text") == {"de"}
    assert languages("--language", "de", "--language", "English") == {"de", "en"}
    assert languages("--language", "fr") == set()
    header, line = run("results", "--db", db, "--language=de", "--limit=1").stdout.splitlines()
    assert line[header.index("LANG") :].startswith("de ")


@pytest.mark.parametrize("name", ["results", "rescore", "crawl"])
def test_an_unknown_language_is_refused(db, name):
    assert_refused(run(name, "--db", db, "--language", "de,Klingon"), "Unknown language 'Klingon'")


def test_any_does_not_go_with_a_language(db):
    assert_refused(run("rescore", "--db", db, "--language=any", "--language=de"), "not both")


def test_the_spider_takes_languages_and_its_items_have_them(db, site, tmp_path):
    given = {"seeds": site.url(), "about": ABOUT, "language": "fr,de", "db": db, "delay": 0, "max_pages": 4}
    arguments = [word for name, value in given.items() for word in ("-a", f"{name}={value}")]
    assert scrapy_crawl(*arguments, "-O", tmp_path / "items.jsonl").returncode == 0
    items = json_lines((tmp_path / "items.jsonl").read_text("utf-8"))
    assert {(item["language"], bool(item["is_find"])) for item in items} == {("en", False), ("de", True)}
