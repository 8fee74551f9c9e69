import pytest

from classifier.page import Link, Page
from crawler.options import Plan
from crawler.policy.signposts import leanings_of

SITE = "https://example.org"


def leaning(url, anchor="", *, on="/page", language="en", wanted=("de", "pt", "ja")):
    link = Link(SITE + url if url.startswith("/") else url, anchor)
    page = Page(SITE + on).with_links([link])
    return leanings_of(page, language, Plan(language=wanted), is_promising=True).get(link.url, 0)


@pytest.mark.parametrize(
    "url",
    [
        *("/de", "/de/a", "/ch/de/a", "/pt-BR/a", "/a.de.html", "/a_de.pdf", "/a?x=1&lang=de"),
        *("https://de.example.org/", "https://example.de/"),
    ],
)
def test_a_url_may_name_a_wanted_language(url):
    assert leaning(url) > 0


@pytest.mark.parametrize(
    "anchor",
    [
        *("Deutsch", "auf Deutsch", "🇩🇪 Deutsch", "DE", "German version", "Português (Brasil)", "日本語"),
        *("Wie wir eine Krankheit behandeln", "病気の治療について"),
    ],
)
def test_an_anchor_may_name_it_or_be_written_in_it(anchor):
    assert leaning("/a", anchor) > 0


@pytest.mark.parametrize(
    ("url", "anchor"),
    [
        ("/de-icing/", "De-icing"),
        ("/dentists/", "German measles"),
        ("/fr/a", "Français"),
        ("/a", "How to treat it"),
    ],
)
def test_other_links_of_a_page_in_another_language_rank_lower(url, anchor):
    assert leaning(url, anchor) < 0


def test_an_untranslated_section_does_not_lead_on():
    assert leaning("/de/b", on="/de/a") < 0


@pytest.mark.parametrize("language", ["de", None])
def test_elsewhere_only_a_url_that_names_another_language_ranks_lower(language):
    assert leaning("/en/a", language=language) < 0 == leaning("/a", language=language)


def test_a_folder_that_may_be_a_country_leads_away_only_if_its_anchor_agrees():
    assert leaning("/uk/a", "Українська", language="de") < 0 == leaning("/uk/a", "Vögel", language="de")


def test_a_crawl_of_any_language_leans_no_way():
    assert leaning("/de/a", "Deutsch", wanted=()) == 0
