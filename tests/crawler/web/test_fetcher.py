import asyncio
import gzip
import socket
import time

import pytest
from aiohttp.abc import AbstractResolver

from crawler.web.fetcher import Fetcher
from crawler.web.identity import USER_AGENT
from crawler.web.limits import MAX_REPLY_BYTES
from crawler.web.transport import FetchError
from tests.support.ports import reserved_port
from tests.support.site import Reply, Site, html, redirect


class StubResolver(AbstractResolver):
    """Knows the names it is given, all on loopback, and no others."""

    def __init__(self, *names):
        self.names = names

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        address = {"host": "127.0.0.1", "port": port, "family": socket.AF_INET}
        return [{"hostname": host, "proto": 0, "flags": 0, **address}]

    async def close(self):
        pass


@pytest.fixture
def site():
    with Site({"/": html("Home", "Welcome.")}) as running:
        yield running


def fetch(*urls, **options):
    async def run():
        async with Fetcher(**{"delay": 0} | options) as fetcher:
            return await asyncio.gather(*map(fetcher.fetch_page, urls), return_exceptions=True)

    return asyncio.run(run())


def refusal(url, **options):
    [error] = fetch(url, **options)
    assert isinstance(error, FetchError)
    return error.reason


def test_redirects_are_followed_honestly_and_without_cookies(site):
    site.pages["/old"] = Reply(status=301, headers={"Location": "/new", "Set-Cookie": "id=1"})
    site.pages["/new"] = Reply(html("Привет").encode("koi8-r"), content_type="text/html; charset=koi8-r")
    origin = f"http://named.test:{site.port}"
    [page] = fetch(f"{origin}/old", resolver=StubResolver("named.test"))
    assert (page.url, page.title) == (f"{origin}/new", "Привет")
    assert {hit.headers["User-Agent"] for hit in site.hits} == {USER_AGENT}
    assert not any("Cookie" in hit.headers for hit in site.hits)


def test_robots_is_read_once_and_holds_for_simultaneous_and_redirected_requests(site):
    site.pages["/robots.txt"] = redirect("/rules")
    site.pages["/rules"] = Reply("User-agent: *\nDisallow: /private", delay=0.1)
    site.pages["/door"] = redirect("/private/0")
    errors = fetch(site.url("/door"), *(site.url(f"/private/{n}") for n in range(12)))
    assert all("robots.txt forbids" in error.reason for error in errors)
    assert site.paths == ["/rules", "/door"]


def test_a_failing_robots_file_allows_nothing(site):
    site.pages["/robots.txt"] = Reply(status=503)
    assert "robots.txt answered HTTP 503" in refusal(site.url())
    assert site.paths == []


@pytest.mark.parametrize(("delay", "crawl_delay"), [(0.1, 0), (0, 0.1)])
def test_requests_to_one_host_keep_their_distance(site, delay, crawl_delay):
    site.pages["/robots.txt"] = f"User-agent: *\nCrawl-delay: {crawl_delay}"
    start = time.monotonic()
    fetch(*[site.url()] * 4, delay=delay)
    assert site.hits[-1].time - start >= 0.3


def test_a_very_long_crawl_delay_is_an_error_and_not_a_hang(site):
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 86400"
    page, *errors = fetch(*[site.url()] * 3)
    assert page.title == "Home"
    assert all("asks for a wait" in error.reason for error in errors)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply("Gone", 410), "HTTP 410"),
        (Reply(b"%PDF-1.7", content_type="application/pdf"), "not a whole PDF"),
        (Reply(b"\x89PNG", content_type="image/png"), "not an HTML page but image/png"),
        (redirect("/bad"), "redirects too many times"),
        (redirect("file:///no-such-file"), "not an HTTP or HTTPS URL"),
        (Reply(status=302), "not an HTTP or HTTPS URL"),
        (Reply("not gzip", headers={"Content-Encoding": "gzip"}), "broken"),
        (Reply("<p>", headers={"Content-Length": 99, "Connection": "close"}), "cut short"),
        (Reply(b" " * (MAX_REPLY_BYTES + 1)), "larger than 10 MiB"),
        (Reply(gzip.compress(b" " * 2 * MAX_REPLY_BYTES), headers={"Content-Encoding": "gzip"}), "larger"),
    ],
)
def test_a_reply_that_is_no_page_gets_a_plain_reason(site, reply, reason):
    site.pages["/bad"] = reply
    assert reason in refusal(site.url("/bad"))


def test_failures_to_connect_are_not_blamed_on_robots(site):
    assert "refused" in refusal(f"http://127.0.0.1:{reserved_port()}/")
    assert "not found" in refusal("http://nowhere.test/", resolver=StubResolver())
    assert "not an HTTP" in refusal("ftp://nowhere.test/")
    site.pages["/robots.txt"] = Reply(delay=60)
    assert "too long" in refusal(site.url(), timeout=0.1)


@pytest.mark.parametrize("host", ["127.0.0.1", "127.1", "localhost", "unnamed.test"])
@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_no_redirect_reaches_a_private_host_that_was_not_named(site, host, path):
    with Site() as private:
        site.pages[path] = redirect(f"http://{host}:{private.port}/")
        resolver = StubResolver("named.test", "unnamed.test")
        assert "private address" in refusal(f"http://named.test:{site.port}/", resolver=resolver)
        assert private.hits == []


def test_a_nofollow_header_marks_the_page(site):
    site.pages["/shy"] = Reply(html("Shy"), headers={"X-Robots-Tag": "noindex, nofollow"})
    assert [page.nofollow for page in fetch(site.url(), site.url("/shy"))] == [False, True]


def test_the_proxy_is_used_except_for_loopback(site, monkeypatch):
    with Site({"http://far.test/": html("Far")}) as proxy:
        monkeypatch.setenv("http_proxy", f"http://me:secret@proxy.test:{proxy.port}")
        monkeypatch.setenv("no_proxy", "")
        pages = fetch("http://far.test/", site.url(), resolver=StubResolver("proxy.test"))
    assert [page.title for page in pages] == ["Far", "Home"]
    assert proxy.paths == ["http://far.test/robots.txt", "http://far.test/"]
    assert proxy.hits[-1].headers["Proxy-Authorization"] == "Basic bWU6c2VjcmV0"


def test_a_bad_proxy_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("http_proxy", "http://me:secret@proxy.test:3128")
    monkeypatch.setenv("no_proxy", "")
    [error] = fetch("http://far.test/", resolver=StubResolver())
    assert "proxy" in error.reason
    assert "secret" not in str(error)
