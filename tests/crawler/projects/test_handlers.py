"""A user's own download handler is used, and stays guarded."""

import gzip

import pytest

from tests.support.browser import find_chromium
from tests.support.crawling import HEALTH, health, results
from tests.support.network import CREDENTIALS, PASSWORD, Proxy
from tests.support.site import Reply, Site, redirect

TWISTED = "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"
CODE = """
import asyncio, ipaddress, urllib.request
from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro

class Marking(HTTP11DownloadHandler):
    async def download_request(self, request):
        request.headers["X-Handler"] = "mine"
        return await super().download_request(request)

class Plain:
    '''It knows no limit, and follows redirects.'''
    lazy = True

    async def download_request(self, request):
        if "rebound.test" in request.url:  # As if its second look-up had given another answer.
            return Response(request.url, body=b"", ip_address=ipaddress.ip_address("127.0.0.1"))
        if request.url.endswith("/stuck"):
            await asyncio.Event().wait()
        return await asyncio.to_thread(self.get, request.url)

    def get(self, url):
        with urllib.request.urlopen(urllib.request.Request(url, headers={"X-Handler": "mine"})) as reply:
            return Response(reply.url, reply.status, dict(reply.headers), reply.read())

class Old(Plain):
    def download_request(self, request, spider):
        return deferred_from_coro(super().download_request(request))

class Nosy:
    '''A pipeline that asks for what no link can.'''
    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.crawler = crawler
        return pipeline

    async def process_item(self, item):
        for url in self.crawler.settings.getlist("NOSY_URLS"):
            try:
                await self.crawler.engine.download_async(Request(url))
            except Exception as error:
                self.crawler.spider.logger.info("Refused: %s", error)
        return item
"""


@pytest.fixture
def project(project):
    project.write("mine/parts.py", CODE)
    return project


def zipped(text):
    return Reply(gzip.compress(text.encode()), headers={"Content-Encoding": "gzip"})


@pytest.mark.parametrize("by", ["project", "command"])
def test_it_is_used_and_guarded(project, site, by):
    limits = {"DOWNLOAD_MAXSIZE": 20_000, "RETRY_TIMES": 0}
    with Site() as private:
        inside = f"http://inside.test:{private.port}/"
        site.pages = {
            "/robots.txt": zipped("User-agent: *\nDisallow: /no"),
            "/": health("/zipped", "/bomb", "/large", "/broken", "/no", inside, private.url()),
            "/zipped": zipped(health()),
            "/bomb": zipped(" " * 1_000_000),
            "/large": health() + " " * 20_000,
            "/broken": Reply(b"not gzip", headers={"Content-Encoding": "gzip"}),
        }
        seed = f"http://intranet.test:{site.port}/"
        if by == "project":
            project.set(DOWNLOAD_HANDLERS={"http": "mine.parts.Marking"}, **limits)
            project.crawl(seed, scope="web")
        else:
            project.skimhound(
                seed, "--scope", "web", DOWNLOAD_HANDLERS={"http": "mine.parts.Plain"}, **limits
            )
        assert private.hits == []
    assert {hit.headers["X-Handler"] for hit in site.hits} == {"mine"}
    assert "/no" not in site.paths
    rows = results(project.db)
    assert rows["/zipped"]["category"] == "Health"
    assert all("larger than 20,000" in rows[path]["error"] for path in ("/bomb", "/large"))
    assert "broken" in rows["/broken"]["error"]


def test_what_it_does_on_its_own_is_not_trusted(project, site):
    site.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /no",
        "/": health("/moved", "/stuck", "/door"),
        "/moved": redirect("/no"),
        "/no": health(),
    }
    site.pages["/door"] = health("http://rebound.test/x")
    project.set(DOWNLOAD_HANDLERS={"http": "mine.parts.Plain"}, DOWNLOAD_TIMEOUT=3, RETRY_TIMES=0)
    log = project.crawl(site.url(), scope="web")
    rows = results(project.db)
    assert (rows["/moved"]["status"], rows["/moved"]["category"]) == (302, None)
    assert "too long" in rows["/stuck"]["error"]
    assert "/x" not in rows
    assert "'skimhound/held/unreachable': 1" in log


def test_a_pipelines_requests_are_guarded_too(project, site):
    site.pages = {"/": health()}
    with Site() as private:
        urls = [(project.folder / "scrapy.cfg").as_uri(), f"ftp://127.0.0.1:{private.port}/"]
        urls += [private.url(), f"http://inside.test:{private.port}/"]
        handlers = {"http": TWISTED, "file": "scrapy.core.downloader.handlers.file.FileDownloadHandler"}
        project.set(DOWNLOAD_HANDLERS=handlers, ITEM_PIPELINES={"mine.parts.Nosy": 1}, NOSY_URLS=urls)
        log = project.crawl(f"http://intranet.test:{site.port}/")
        assert private.hits == []
    assert (log.count("not an HTTP or HTTPS URL"), log.count("leads to a private address")) == (2, 2)


def test_it_goes_through_the_proxy_whose_password_is_not_kept(project, site):
    site.pages = {"/": health()}
    with Proxy({"far.test": site}) as proxy:
        project.environment = proxy.variables()
        project.set(DOWNLOAD_HANDLERS={"http": TWISTED}, HTTPCACHE_ENABLED=True, LOG_LEVEL="DEBUG")
        log = project.crawl("http://far.test/") + project.crawl("http://far.test/")
    assert site.paths == ["/"]
    assert results(project.db)["/"]["category"] == "Health"
    kept = b"".join(path.read_bytes() for path in project.folder.rglob("*") if path.is_file()) + log.encode()
    assert not any(secret.encode() in kept for secret in (PASSWORD, CREDENTIALS))


@pytest.mark.parametrize(("handler", "words"), [("mine.parts.Gone", "Gone"), (TWISTED, "reactor")])
def test_one_that_cannot_run_is_refused_with_the_reason(project, site, handler, words):
    (line,) = project.skimhound(site.url(), DOWNLOAD_HANDLERS={"http": handler}, status=2).splitlines()
    assert "cannot be used" in line and words in line.partition("cannot be used")[2]
    assert (site.hits, project.db.exists()) == ([], False)


@pytest.mark.parametrize("handler", ["Marking", "Old"])
def test_the_command_can_run_one_that_needs_the_reactor(project, site, handler):
    site.pages = {"/robots.txt": "", "/": health()}
    handlers = {"http": f"mine.parts.{handler}"}
    project.skimhound(site.url(), DOWNLOAD_HANDLERS=handlers, TWISTED_REACTOR_ENABLED=1)
    assert [hit.headers["X-Handler"] for hit in site.hits] == ["mine"] * 2


def test_its_shells_are_rendered_and_cached_as_rendered(project, site):
    pytest.importorskip("playwright")
    find_chromium()
    site.pages = {"/": zipped(f'<body><div id="root"></div><script>root.innerText = "{HEALTH}"</script>')}
    project.set(DOWNLOAD_HANDLERS={"http": "mine.parts.Marking"}, HTTPCACHE_ENABLED=True)
    for render, category, requests in ((0, None, 1), (1, "Health", 2), (1, "Health", 2)):
        project.crawl(site.url(), render=render)
        assert (results(project.db)["/"]["category"], len(site.paths)) == (category, requests)
