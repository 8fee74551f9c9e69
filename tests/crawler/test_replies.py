"""Robots rules, redirects, and replies that are no pages."""

import gzip

import pytest

from classifier.errors import SkimhoundError
from classifier.page import Link, Page
from crawler.options import Plan
from crawler.policy.bounds import Bounds
from tests.support.crawling import be_patient, closed_url, crawl, health, results
from tests.support.site import Reply, Site, redirect


def test_no_forbidden_request_is_made_by_seeds_links_or_redirects(db, site):
    site.pages = {
        "/robots.txt": redirect("/rules"),
        "/rules": Reply("User-agent: *\nDisallow: /no", content_type="text/plain", delay=0.2),
        "/": health("/no/link", "/moved"),
        "/moved": redirect("/no/target"),
    }
    summary = crawl(db, *(site.url(f"/no/{n}") for n in range(12)), site.url(), max_pages=2)
    assert site.paths == ["/rules", "/", "/moved"]
    assert summary.held == {"robots": 14}
    assert all(hit.headers["User-Agent"].startswith("Skimhound/") for hit in site.hits)


def test_crawl_delay_holds_at_full_speed(db, site):
    site.pages = {"/robots.txt": "User-agent: *\nCrawl-delay: 0.3", "/": health("/a", "/b")}
    crawl(db, site.url())
    assert len(site.hits) == 4
    assert all(b.time - a.time >= 0.29 for a, b in zip(site.hits, site.hits[1:], strict=False))


def test_a_failing_robots_txt_allows_nothing(db, site):
    site.pages = {"/robots.txt": Reply(status=503), "/": health()}
    with pytest.raises(SkimhoundError, match=r"robots\.txt answered HTTP 503"):
        crawl(db, site.url(), settings={"RETRY_TIMES": "1"})
    assert [hit.path for hit in site.hits] == ["/robots.txt"] * 2


def test_other_replies_are_recorded_and_not_classified(db, site):
    bomb = gzip.compress(b"<p>" + b"a " * 6_000_000)
    site.pages = {
        "/": health("/report", "/photo", "/missing", "/bomb", "/zipped", "/cut", "/paper.docx"),
        "/report": Reply(b"%PDF-1.7", content_type="application/pdf"),
        "/photo": Reply(b"\x89PNG", content_type="image/png"),
        "/bomb": Reply(bomb, headers={"Content-Encoding": "gzip"}),
        "/zipped": Reply(gzip.compress(health().encode()), headers={"Content-Encoding": "gzip"}),
        "/cut": Reply("<p>", headers={"Content-Length": 999, "Connection": "close"}),
    }
    crawl(db, site.url(), settings={"RETRY_ENABLED": "0"})
    rows = results(db)
    assert {path for path, row in rows.items() if row["category"]} == {"/", "/zipped"}
    assert [rows[path]["status"] for path in ("/report", "/photo", "/missing")] == [200, 200, 404]
    assert rows["/report"]["content_type"] == "application/pdf"
    assert (rows["/bomb"]["status"], rows["/cut"]["status"]) == (None, None)
    assert "larger than" in rows["/bomb"]["error"]
    assert "cut short" in rows["/cut"]["error"]
    assert "/paper.docx" not in site.paths


def test_retries_are_bounded_and_free(db, site, monkeypatch):
    slow_requests = be_patient(monkeypatch, except_for="/slow")
    replies = iter([Reply(status=503), health()])
    site.pages = {
        "/": health("/flaky", "/broken", "/slow"),
        "/flaky": lambda _: next(replies),
        "/broken": Reply(status=500),
        "/slow": Reply(delay=60),
    }
    crawl(db, site.url(), max_pages=4, settings={"RETRY_TIMES": "1", "DOWNLOAD_TIMEOUT": "0.2"})
    assert [site.paths.count(path) for path in ("/", "/broken", "/flaky")] == [1, 2, 2]
    assert len(slow_requests) == 2
    rows = results(db)
    assert (rows["/flaky"]["category"], rows["/broken"]["status"]) == ("Health", 500)
    assert "too long" in rows["/slow"]["error"]


def test_a_redirect_keeps_its_row_and_its_target_is_fetched_once(db, site):
    site.pages = {
        "/": health("/old"),
        "/old": redirect("/dir/new"),
        "/dir/new": health("child", "/also"),
        "/dir/child": health("/dir/new"),
        "/also": redirect("/dir/new", 301),
    }
    crawl(db, site.url(), max_pages=4)
    assert sorted(site.paths) == sorted(site.pages)
    rows = results(db)
    assert (rows["/old"]["final_url"], rows["/old"]["status"]) == (site.url("/dir/new"), 200)
    assert rows["/dir/child"]["parent_url"] == site.url("/old")
    assert (rows["/also"]["duplicate_of"], rows["/also"]["status"]) == (site.url("/old"), 301)


def test_bad_redirects_are_recorded(db, site, tmp_path):
    with Site() as other:
        site.pages = {
            "/": health("/loop", "/ping", "/pong", "/file", "/away"),
            "/loop": redirect("/again"),
            "/again": redirect("/loop"),
            "/ping": redirect("/pong"),
            "/pong": redirect("/ping"),
            "/file": redirect(tmp_path.as_uri()),
            "/away": redirect(other.url()),
        }
        assert crawl(db, site.url()).stop_reason == "finished"
        assert other.hits == []
    rows = results(db)
    assert "loop" in rows["/loop"]["error"]
    assert "loop" in (rows["/ping"]["error"] or rows["/pong"]["error"])
    assert "not an HTTP" in rows["/file"]["error"]
    assert (rows["/away"]["status"], rows["/away"]["final_url"]) == (302, other.url())


def test_a_seed_that_redirects_brings_its_target_into_scope(db, site):
    with Site({"/": health("/a"), "/a": health(), "/b": health()}) as other:
        site.pages = {"/": Reply(status=301, headers={"Location": other.url()}, delay=0.5)}
        site.pages["/second"] = health(other.url("/b"))
        crawl(db, site.url(), site.url("/second"))
        assert sorted(other.paths) == ["/", "/a", "/b"]


def test_one_dead_seed_does_not_stop_the_others(db, site):
    site.pages = {"/live": health()}
    summary = crawl(db, closed_url(), site.url("/live"), topic=(), settings={"RETRY_ENABLED": "0"})
    assert (summary.stop_reason, summary.on_topic) == ("finished", 1)
    assert "connection" in results(db)["/"]["error"]


@pytest.mark.parametrize("target", ["http://127.0.0.1/", "http://localhost/", "http://10.0.0.1/"])
def test_a_public_page_cannot_lead_to_a_private_address(target):
    bounds = Bounds(Plan(scope="web"), ["https://public.example/"])
    assert bounds.refusal(Page(url="https://public.example/"), Link(target)) == "address"
