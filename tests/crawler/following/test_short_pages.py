"""Pages of a sentence or two, as small sites have them."""

import pytest

from classifier.html.parsing import parse_html
from classifier.model_file import load_model
from classifier.page import Page, Summary
from classifier.topic import build_topic
from crawler.analysis import analyse_page, assess
from tests.support.crawling import crawl, gallery, results
from tests.support.topics import relevance_of

MENU = "<nav><a href=/birds>Birds</a> <a href=/cooking>Cooking</a> <a href=/football>Football</a></nav>"
ROBIN = (
    "<title>Robin</title><h1>Robin</h1><p>The robin is a small songbird with a red breast. "
    "It nests in hedges, lays five blue eggs and feeds its chicks on worms.</p>"
)
SOUP = "<title>Soup</title><p>Simmer the onions and carrots in stock, then blend the soup and season it."


@pytest.fixture(scope="module")
def judged():
    model = load_model()

    def judge(html, summaries=(), about="birds"):
        return assess(
            model,
            build_topic(model, about=about),
            analyse_page(model, parse_html(html, "http://a.test/")),
            summaries,
        )

    return judge


def test_one_good_teaser_puts_a_mixed_listing_on_topic(judged):
    stories = [
        (f"Council meets on plan {name}", "Members argued about parking and rents.") for name in "ABCDEF"
    ]
    owls = ("Back in the valley", "The barn owl is a bird of prey that nests in old buildings.")

    def listing(items):
        return "".join(
            f"<h2><a href=/{n}>{title}</a></h2><p>{teaser}" for n, (title, teaser) in enumerate(items)
        )

    assert judged(listing([*stories, owls]))[2:4] == (True, True)
    assert judged(listing(stories))[2:4] == (False, True)


def test_a_short_article_with_related_links_is_no_listing(judged):
    links = "".join(
        f"<li><a href=/{name}>Read more about the {name} and its habits</a>"
        for name in ("owl", "tern", "jay")
    )
    assert judged(f"{ROBIN}<h2>See also</h2><ul>{links}</ul>")[2:4] == (True, False)


def test_a_page_that_is_only_a_menu_is_a_listing(judged):
    assert judged(f"<title>My site</title>{MENU}").is_listing


def test_a_gallery_is_as_relevant_as_its_linked_pages(judged):
    def summaries(*titles):
        return [Summary(f"http://a.test/{n}", title) for n, title in enumerate(titles)]

    page = gallery("/0", "/1", "/2")
    assert judged(page, summaries("Sparrows", "Birds of prey", "Pigeons")).on_topic
    assert not judged(page, summaries("Soup", "Roast potatoes", "Bread")).on_topic


def test_a_word_is_found_whatever_its_accents():
    model = load_model()
    page = Page(text="Die Amsel ist ein Vogel, der in den Gärten brütet und dort auch singt.")
    assert relevance_of(build_topic(model, about="Vögel"), page, model.classify_page(page)) > 0.5


def test_a_short_seed_is_not_judged_by_its_menu_and_its_copy_is_marked(site, db):
    site.pages |= {"/": ROBIN + MENU, "/birds": ROBIN + MENU, "/cooking": SOUP + MENU}
    crawl(db, site.url("/"), topic=())
    rows = results(db)
    assert rows["/"]["is_find"] and not rows["/cooking"]["on_topic"]
    assert rows["/birds"]["duplicate_of"] == site.url("/")
