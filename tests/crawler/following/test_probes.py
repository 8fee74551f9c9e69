import pytest

from tests.support.crawling import crawl, gallery, health, results, sport
from tests.support.site import Reply, Site, redirect

ARTICLES = [f"/{n}" for n in range(8)]


@pytest.mark.parametrize("delay", [0, None], ids=["full speed", "default delay"])
def test_a_page_of_images_is_classified_by_its_links(db, site, delay):
    site.pages = {"/": gallery(*ARTICLES[:3])} | {path: health() for path in ARTICLES}
    crawl(db, site.url(), delay=delay)
    row = results(db)["/"]
    assert (row["category"], row["method"], row["on_topic"]) == ("Health", "links", 1)
    assert sorted(site.paths) == ["/", *ARTICLES[:3]]
    if delay is None:
        assert all(b.time - a.time >= 0.99 for a, b in zip(site.hits, site.hits[1:], strict=False))


def test_at_most_five_links_are_probed_and_none_is_expanded(db, site):
    site.pages = {"/": health("/gallery"), "/gallery": gallery(*ARTICLES)}
    site.pages |= {path: sport("/beyond") for path in ARTICLES} | {"/0": gallery("/beyond")}
    crawl(db, site.url())
    probes = [row for row in results(db).values() if row["is_probe"]]
    assert [row["parent_url"] for row in probes] == [site.url("/gallery")] * 5
    assert len(site.paths) == 7


def test_a_probe_that_is_later_wanted_is_expanded_from_the_store(db, site):
    site.pages = {"/": health("/gallery"), "/gallery": gallery("/0", "/1"), "/beyond": health()}
    site.pages |= {"/0": health("/beyond"), "/1": health()}
    crawl(db, site.url())
    assert sorted(site.paths) == sorted(site.pages)
    assert results(db)["/beyond"]["parent_url"] == site.url("/0")


def test_probes_keep_to_scope_and_robots_and_follow_redirects(db, site):
    with Site() as other:
        forbidden = [f"/private/{n}" for n in range(6)]
        site.pages = {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": gallery(other.url(), *forbidden, "/old", "/1", "/2", "/missing"),
            "/old": redirect("/0"),
        } | {path: health() for path in ARTICLES}
        crawl(db, site.url())
        assert other.hits == []
    assert sorted(site.paths) == ["/", "/0", "/1", "/2", "/missing", "/old"]
    assert results(db)["/"]["category"] == "Health"


def test_a_thin_page_gets_its_probes_when_the_budget_grows(db, site):
    site.pages = {"/": gallery(*ARTICLES[:3])} | {path: health() for path in ARTICLES}
    crawl(db, site.url(), max_pages=1)
    assert site.paths == ["/"]
    assert results(db)["/"]["category"] is None
    assert results(db)["/"]["reason"]
    crawl(db, site.url())
    assert results(db)["/"]["category"] == "Health"


def test_thin_pages_that_link_to_each_other_do_not_wait_for_ever(db, site):
    site.pages = {"/": gallery("/a", "/b"), "/a": gallery("/b", "/"), "/b": gallery("/a", "/")}
    assert crawl(db, site.url(), follow="all", topic=()).stop_reason == "finished"
    assert sorted(site.paths) == ["/", "/a", "/b"]


def test_a_thin_seed_takes_its_topic_from_its_links(db, site):
    site.pages = {"/": gallery("/0", "/1"), "/0": health("/2", "/3"), "/1": health()}
    site.pages |= {"/2": health(), "/3": sport()}
    crawl(db, site.url(), topic=())
    assert (results(db)["/2"]["on_topic"], results(db)["/3"]["on_topic"]) == (1, 0)


def test_a_probe_that_failed_is_tried_again_once_it_is_wanted(db, site):
    replies = iter([Reply(status=500), health()])
    site.pages = {"/": gallery("/0", "/1"), "/0": lambda _: next(replies), "/1": health()}
    crawl(db, site.url())
    assert results(db)["/0"]["category"] == "Health"
