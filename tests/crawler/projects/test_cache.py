"""Scrapy's HTTP cache under the focused spider."""

from itertools import pairwise

import pytest

from tests.support.crawling import HEALTH, health, query, results, sport
from tests.support.pdf import pdf, served
from tests.support.site import Reply, redirect


@pytest.fixture
def project(project):
    project.set(HTTPCACHE_ENABLED=True)
    return project


def in_turn(*replies):
    remaining = iter(replies)
    return lambda _: next(remaining)


def tagged(page, tag):
    def answer(hit):
        is_same = hit.headers.get("If-None-Match") == tag
        return Reply("" if is_same else page, 304 if is_same else 200, headers={"ETag": tag})

    return answer


@pytest.mark.parametrize("storage", ["FilesystemCacheStorage", "DbmCacheStorage"])
def test_a_hit_waits_no_delay(project, site, storage):
    site.pages = {"/a": health(), "/b": health()}
    site.pages |= {"/moved": redirect("/b"), "/photo": Reply(b"\x89PNG" * 99_999, content_type="image/png")}
    site.pages["/"] = health("/a", "/moved", "/missing", "/photo", "/report.pdf")
    site.pages["/report.pdf"] = served(pdf(HEALTH))
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_STORAGE": f"scrapy.extensions.httpcache.{storage}"}
    project.set(**cache)
    project.crawl(site.url())
    first = {path: (row["status"], row["category"]) for path, row in results(project.db).items()}
    assert first["/report.pdf"] == (200, "Health")
    site.hits.clear()
    project.set(DOWNLOAD_DELAY=1000, **cache)
    project.crawl(site.url(), delay=1000)
    assert {path: (row["status"], row["category"]) for path, row in results(project.db).items()} == first
    assert site.hits == []


def test_the_command_uses_it_too(project, site):
    site.pages = {"/": health()}
    for _ in range(2):
        project.skimhound(site.url(), HTTPCACHE_ENABLED=1)
        assert (len(site.hits), results(project.db)["/"]["category"]) == (2, "Health")


def test_a_temporary_failure_is_not_replayed(project, site):
    site.pages = {
        "/robots.txt": in_turn(Reply(status=503), *[""] * 9),
        "/": in_turn(Reply(status=503), health("/a")),
        "/a": in_turn(Reply(status=429), health()),
    }
    project.crawl(site.url())
    assert [row["category"] for row in results(project.db).values()] == ["Health"] * 2


def test_offline_it_makes_no_request(project, site):
    site.pages = {"/": health("/a"), "/a": health()}
    project.crawl(site.url(), max_pages=1)
    project.crawl(site.url(), "-sHTTPCACHE_IGNORE_MISSING=1", delay=1000)
    assert len(site.hits) == 2
    assert "cache does not have it" in results(project.db)["/a"]["error"]


def test_a_refresh_asks_the_site_and_leaves_no_304(project, site):
    site.pages = {"/": tagged(health("/a"), '"1"'), "/a": tagged(health(), '"1"')}
    project.crawl(site.url())
    site.pages["/a"] = tagged(sport(), '"2"')
    site.hits.clear()
    log = project.crawl(site.url(), db=project.db, refresh=1)
    assert site.paths == ["/", "/a"]
    assert "1 changed, 1 unchanged" in log
    project.crawl(site.url())
    assert site.paths == ["/", "/a"]
    assert [row["on_topic"] for _, row in sorted(results(project.db).items())] == [1, 0]
    log = project.crawl(site.url(), "-sHTTPCACHE_IGNORE_MISSING=1", db=project.db, refresh=1, status=2)
    assert "HTTPCACHE_IGNORE_MISSING" in log.splitlines()[-1]


def test_a_part_of_a_body_does_not_pass_for_the_whole(project, site):
    entry = f"<url><loc>{site.url('/listed')}</loc></url>"
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entry}</urlset>'
    site.pages = {
        "/robots.txt": f"Sitemap: {site.url('/map')}",
        "/": health("/map"),
        "/map": Reply(sitemap, content_type="text/xml"),
        "/listed": health(),
    }
    project.crawl(site.url())
    assert site.paths == ["/", "/map", "/listed"]
    (body,) = (path for path in project.folder.rglob("response_body") if b'"/map"' in path.read_bytes())
    body.write_bytes(body.read_bytes()[:100])  # As a kill would leave it.
    project.crawl(site.url(), sitemaps=1)
    assert site.paths.count("/") == 2
    assert query(project.db, "SELECT category FROM results WHERE url LIKE '%listed'") == [
        {"category": "Health"}
    ]


def test_a_revalidated_page_is_a_request_and_keeps_the_delay(project, site):
    site.pages = {"/": tagged(health("/a", "/b"), '"1"'), "/a": tagged(health(), '"1"')}
    project.set(HTTPCACHE_ENABLED=True, HTTPCACHE_POLICY="scrapy.extensions.httpcache.RFC2616Policy")
    project.crawl(site.url())
    for _ in range(2):
        site.hits.clear()
        assert "'httpcache/revalidate': 2" in project.crawl(site.url(), delay=0.2)
        assert results(project.db)["/a"]["category"] == "Health"
        assert all(b.time - a.time >= 0.19 for a, b in pairwise(site.hits))
