import pytest

from tests.support.crawling import crawl, health, query, results, sport
from tests.support.site import Reply, Site, html
from tests.support.waiting import eventually


@pytest.fixture
def site(site):
    site.pages = {
        "/": sport("/flu", "/football"),
        "/flu": health("/vaccine", "/flu#top", "/?utm_source=flu"),
        "/vaccine": health(),
        "/football": sport("/injuries"),
        "/injuries": health(),
    }
    return site


def test_links_are_followed_only_from_seeds_and_on_topic_pages(db, site):
    summary = crawl(db, site.url())
    assert sorted(site.paths) == ["/", "/flu", "/football", "/vaccine"]
    rows = results(db)
    assert {path for path, row in rows.items() if row["on_topic"]} == {"/flu", "/vaccine"}
    assert (rows["/vaccine"]["depth"], rows["/vaccine"]["parent_url"]) == (2, site.url("/flu"))
    assert (rows["/"]["depth"], rows["/"]["parent_url"]) == (0, None)
    assert (summary.stop_reason, summary.pages, summary.on_topic) == ("finished", 4, 2)
    assert summary.held == {"topic": 1}
    relevance = [row["relevance"] for row in rows.values()]
    assert relevance == sorted(relevance, reverse=True)
    assert (
        "vaccine protects" in query(db, "SELECT text FROM texts WHERE url = ?", site.url("/flu"))[0]["text"]
    )


def test_a_wider_crawl_expands_stored_pages_without_fetching_them_again(db, site):
    crawl(db, site.url())
    crawl(db, site.url(), follow="all")
    assert sorted(site.paths) == sorted(site.pages)
    assert results(db)["/injuries"]["parent_url"] == site.url("/football")


def test_a_narrower_crawl_drops_what_was_queued(db, site):
    crawl(db, site.url("/football"), site.url(), follow="all", max_pages=2)
    crawl(db, site.url("/football"), site.url(), max_depth=0)
    assert sorted(site.paths) == ["/", "/football"]


def test_the_seeds_can_be_the_topic(db, site):
    site.pages["/flu"] = health("/vaccine", "/football")
    crawl(db, site.url("/flu"), topic=())
    on_topic = {path: row["on_topic"] for path, row in results(db).items()}
    assert on_topic == {"/flu": 1, "/vaccine": 1, "/football": 0}


@pytest.mark.parametrize("way", ["about", "file", "url"])
def test_words_and_examples_can_be_the_topic(db, site, tmp_path, way):
    (tmp_path / "example.html").write_text(health(), encoding="utf-8")
    topic = {
        "about": {"about": "vaccine disease infection"},
        "file": {"like": (str(tmp_path / "example.html"),)},
        "url": {"like": (site.url("/vaccine"),)},
    }[way]
    crawl(db, site.url(), topic=(), **topic)
    assert {path for path, row in results(db).items() if row["on_topic"]} == {"/flu", "/vaccine"}


def test_the_best_link_is_fetched_first_even_if_it_is_the_last(db, site):
    links = [(f"/{n}", "match report") for n in range(99)]
    site.pages["/"] = sport(*links, ("/vaccine", "disease symptoms and treatment"))
    summary = crawl(db, site.url(), max_pages=2)
    assert site.paths == ["/", "/vaccine"]
    assert (summary.stop_reason, summary.queued) == ("budget", 99)


def test_the_budget_is_exact_and_a_larger_one_goes_on(db, site):
    site.pages = {f"/{n}": health(*(f"/{m}" for m in range(30))) for n in range(30)}
    for budget in (10, 10, 25):
        crawl(db, site.url("/0"), max_pages=budget)
        assert len(site.paths) == len(set(site.paths)) == len(results(db)) == budget


def test_depth_is_that_of_the_shortest_way_even_if_it_is_found_late(db, site):
    site.pages = {
        "/": health("/slow", "/a"),
        "/a": health("/b"),
        "/b": health("/c"),
        "/slow": lambda _: eventually(lambda: "/c" in results(db)) and health("/c"),
        "/c": health("/d"),
        "/d": health("/e"),
    }
    summary = crawl(db, site.url(), max_depth=3)
    assert results(db)["/d"]["depth"] == 3
    assert "/e" not in site.paths
    assert summary.held == {"depth": 1}


def test_scope_holds_until_it_is_widened(db, site):
    with Site({"/": health()}) as other:
        site.pages["/"] = health(other.url())
        assert crawl(db, site.url()).held == {"scope": 1}
        assert other.hits == []
        crawl(db, site.url(), scope="web")
        assert other.paths == ["/"]


def test_nofollow_is_obeyed_in_links_meta_tags_and_headers(db, site):
    site.pages = {
        "/": health("/meta", "/header") + '<a rel="nofollow" href="/1">no</a>',
        "/meta": '<meta name="robots" content="nofollow">' + health("/2"),
        "/header": Reply(health("/3"), headers={"X-Robots-Tag": "noindex, nofollow"}),
    }
    assert crawl(db, site.url()).held == {"nofollow": 3}
    assert sorted(site.paths) == ["/", "/header", "/meta"]


@pytest.mark.parametrize("tag", ["max-image-preview: none", "otherbot: nofollow"])
def test_a_robots_header_that_says_something_else_stops_nothing(db, site, tag):
    site.pages = {"/": Reply(health("/a"), headers={"X-Robots-Tag": tag}), "/a": health()}
    crawl(db, site.url())
    assert site.paths == ["/", "/a"]


def test_a_menu_is_stored_once_and_still_followed_from_the_store(db, site):
    menu = [(f"/{n}", f"Section {n}") for n in range(6)]
    site.pages = {path: sport(menu=menu) for path, _ in menu} | {"/": html("Home", "", ["/0"])}
    crawl(db, site.url())
    crawl(db, site.url(), follow="all")
    assert sorted(site.paths) == sorted(site.pages)
    assert len(query(db, "SELECT * FROM _menu_links")) == 6


@pytest.mark.parametrize("store", ["db", "postgresql_url"])
def test_a_limit_of_any_size_is_no_limit(request, store, site):
    site.pages = {"/": health("/a"), "/a": health()}
    db, huge = request.getfixturevalue(store), 10**30
    limits = dict.fromkeys(("max_pages", "max_pages_per_host", "max_depth", "tunnel"), huge)
    assert crawl(db, site.url(), **limits).pages == 2
    assert crawl(db, site.url(), refresh=True, refresh_pages=huge).refresh.requested == 2
