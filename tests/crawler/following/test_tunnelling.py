from tests.support.crawling import crawl, health, results, sport
from tests.support.site import redirect
from tests.support.waiting import eventually


def test_a_tunnel_crosses_so_many_off_topic_pages_and_can_change_on_resuming(db, site):
    site.pages = {
        "/": health("/a"),
        "/a": sport("/moved"),
        "/moved": redirect("/b"),
        "/b": sport("/c"),
        "/c": health("/d"),
        "/d": sport("/e"),
        "/e": sport("/f"),
        "/f": sport("/g"),
    }
    assert crawl(db, site.url(), tunnel=1).held == {"topic": 1}
    assert site.paths == ["/", "/a", "/moved", "/b"]
    crawl(db, site.url(), tunnel=2, max_pages=5)
    assert site.paths[4:] == ["/c", "/d"]
    crawl(db, site.url(), tunnel=0)
    assert len(site.paths) == 6
    crawl(db, site.url(), tunnel=2)
    assert site.paths[6:] == ["/e", "/f"]


def test_a_shorter_detour_counts_even_if_it_is_found_late(db, site):
    def late(_):
        eventually(lambda: "/b" in results(db))
        return health("/b")

    site.pages = {"/": health("/a", "/late"), "/a": sport("/b"), "/b": sport("/c"), "/c": sport("/d")}
    site.pages["/late"] = late
    crawl(db, site.url(), tunnel=1)
    assert sorted(site.paths) == ["/", "/a", "/b", "/c", "/late"]
