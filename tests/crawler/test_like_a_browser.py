"""Chromium, a crawl and `classify` are given the same odd replies, and must end at the same pages."""

import asyncio
import gzip
import zlib

import brotli
import pytest

from classifier.formats.codings import zstd
from crawler.web.credentials import Credentials
from crawler.web.fetcher import Fetcher
from crawler.web.transport import FetchError
from tests.support.browser import find_chromium
from tests.support.crawling import HEALTH, crawl, query
from tests.support.raw_site import RawSite, Reset, reply

GOAL = f"<!doctype html><meta charset=utf-8><title>Goal</title><p>{HEALTH} Café</p>".encode()
OWN = f"<title>Own</title><p>{HEALTH}</p>"
PACKED = gzip.compress(GOAL)


def moved(location, *lines):
    return reply(b"", b"Location: " + location, *lines, status=302)


def stub(markup, *lines):
    return {"": reply(f"<title>Moved</title>{markup}", *lines), "goal": reply(GOAL)}


def stays(markup):
    return {"": reply(f"<title>Own</title>{markup}"), "goal": reply(GOAL)}


def coded(body, *codings):
    return {"": reply(body, *(b"Content-Encoding: " + coding for coding in codings))}


def headed(*lines, content_type=b"text/html"):
    return {"": reply(GOAL, *lines, content_type=content_type)}


def if_sent(cookie, otherwise):
    return lambda head: reply(GOAL) if cookie in head else otherwise


def added(suffix):
    return {"": moved(b"./" + suffix), suffix.decode(): reply(GOAL)}


def linked(href, target, charset="utf-8"):
    """A stub, as all three follow that without a click."""
    markup = f'<meta charset={charset}><meta http-equiv=refresh content="0;url={href}">'.encode(charset)
    return {"": reply(markup), target: reply(GOAL)}


LENGTH = b"Content-Length: %d" % len(GOAL)
CHUNKS = b"%x\r\n%s\r\n0\r\n\r\n" % (len(GOAL), GOAL)

# Each is served in a folder of its own, and starts at that folder.
REACHED = {
    "cookie to itself": {"": if_sent(b"a=1", moved(b"./", b"Set-Cookie: a=1"))},
    "cookie by a gate": {"": if_sent(b"b=1", moved(b"gate")), "gate": moved(b"./", b"Set-Cookie: b=1")},
    "cookie with odd value": {"": if_sent(b'c={"x": [1,2]}', moved(b"./", b'Set-Cookie: c={"x": [1,2]}'))},
    "cookie in quotes": {"": if_sent(b'd="x y"', moved(b"./", b'Set-Cookie: d="x y"; HttpOnly; Secure'))},
    "cookie of a stub": {
        "": reply("<meta http-equiv=refresh content='0;url=goal'>", b"Set-Cookie: e=1"),
        "goal": if_sent(b"e=1", moved(b"./")),
    },
    "jsessionid": added(b";jsessionid=AB12"),
    "PHPSESSID": added(b"?PHPSESSID=ab12"),
    "CFID": added(b"?CFID=1&CFTOKEN=2"),
    "utm_source": added(b"?utm_source=gate"),
    "empty query": added(b"?"),
    "escapes as given": added(b"%7eann/%2f?a=%41&&b=|"),
    "latin-1 in location": {"": moved(b"caf\xe9"), "caf%E9": reply(GOAL)},
    "utf-8 in location": {"": moved("café?é".encode()), "caf%C3%A9?%C3%A9": reply(GOAL)},
    "scheme with no host": {"": moved(b"http:goal"), "goal": reply(GOAL)},
    "stray percent": linked("100%?a=5%", "100%?a=5%"),
    "query in gbk": linked("海?q=海鸟", "%E6%B5%B7?q=%BA%A3%C4%F1", "gbk"),
    "query in latin-1": linked("?q=é&#x4e2d;", "?q=%E9%26%2320013%3B", "latin1"),
    "meta": stub('<meta http-equiv="Refresh" content="1; URL=goal">It has moved <a href=goal>here</a>.'),
    "meta with a space": stub('<meta http-equiv=refresh content="0 url=goal">'),
    "meta in quotes": stub("<meta http-equiv=refresh content=\"0.1,url = 'goal'\">"),
    "meta with an apostrophe": linked("it's?it's", "it's?it%27s"),
    "refresh header": stub("", b"Refresh: 0; url=goal"),
    "replace": stub('<script>location.replace("goal")</script>'),
    "href": stub("<script>// It moved.\nwindow.location.href = 'g\\u006fal' + location.hash;</script>"),
    "variable": stub('<script>var url = "goal"; top.location = url</script>'),
    "timer": stub("<script>setTimeout(function () { location.assign('goal') }, 200)</script>"),
    "timer with a string": stub("<script>setTimeout(\"location.href='goal'\", 200)</script>"),
    "onload": stub("<body onload=\"document.location='goal'\">"),
    "listener": stub("<script>addEventListener('load', () => { location = 'goal' })</script>"),
    "named function": stub("<script>function go() { location = 'goal' }; setTimeout(go, 2 * 100)</script>"),
    "function on load": stub("<script>function go() { location = 'goal' }</script><body onload='go()'>"),
    "one of two variables": stub("<script>var url = 'goal', a = 1; location = url</script>"),
    "type twice": headed(content_type=b"text/html, text/html"),
    "type with no semicolon": headed(content_type=b"text/html charset=utf-8"),
    "two types": headed(b"Content-Type: text/html", content_type=b"text/plain"),
    "type with no slash": headed(content_type=b"html"),
    "length twice": headed(LENGTH, LENGTH),
    "length as a list": headed(LENGTH + b", %d" % len(GOAL)),
    "length in words": headed(b"Content-Length: unknown"),
    "length and chunks": {"": reply(CHUNKS, b"Content-Length: 5", b"Transfer-Encoding: chunked")},
    "no colon": headed(b"This line has none"),
    "odd names": headed(b"X Y: 1", b": 2", b"Server : a\x01b", b" folded"),
    "many headers": headed(*(b"X-%d: y" % number for number in range(500))),
    "long header": headed(b"X-Long: " + b"y" * 100_000),
    "bare line feeds": {"": b"HTTP/1.0 200\nContent-Type: text/html\n\n" + GOAL},
    "early hints": {"": b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + reply(GOAL, b"No colon")},
    "x-gzip": coded(PACKED, b"x-gzip"),
    "gzip twice": coded(gzip.compress(PACKED), b"gzip, gzip"),
    "two codings": coded(brotli.compress(PACKED), b"GZIP", b"br"),
    "text after gzip": coded(PACKED + b"<!-- 0.2 s -->", b"gzip"),
    "gzip with no trailer": coded(PACKED[:-8], b"gzip"),
    "deflate": coded(zlib.compress(GOAL), b"deflate"),
    "bare deflate": coded(zlib.compress(GOAL, wbits=-15), b"deflate"),
    "zstd": coded(zstd.compress(GOAL), b"zstd"),
    "no coding": coded(GOAL, b"utf-8"),
}
STAYED = {
    "much later": stays("<meta http-equiv=refresh content='600;url=goal'>"),
    "reloads": stays("<meta http-equiv=refresh content='5;url=./'>"),
    "on a click": stays("<script>document.onclick = function () { location = 'goal' }</script>"),
    "in a function": stays("<script>function go() { location.href = 'goal' }</script>"),
    "on a condition": stays("<script>if (screen.width < 1) location.href = 'goal'</script>"),
    "in a comment": stays("<script>/* location = 'goal' */ var a = \"location = 'goal'\"</script>"),
    "a variable's name": stays("<script>var place = {}; place.location = 'goal'</script>"),
    "after a minute": stays("<script>setTimeout(() => location = 'goal', 60 * 1000)</script>"),
    "after many minutes": stays("<script>setTimeout(() => location = 'goal', 15 * 60 * 1e3)</script>"),
    "after some time": stays("<script>var wait = 6e5; setTimeout(() => location = 'goal', wait)</script>"),
    "in a method": stays("<script>var app = {leave() { location.href = 'goal' }}</script>"),
    "an open string": stays("<script>location; setTimeout(\"5'a'</script>"),
    "with little content": stays(
        f"<noscript><meta http-equiv=refresh content='0;url=goal'></noscript>{OWN[:200]}"
    ),
    "with content": stays(f"<noscript><meta http-equiv=refresh content='0;url=goal'></noscript>{OWN}"),
}
FAILED = {
    "loop": {"": moved(b"./")},
    "loop with cookies": {"": moved(b"a", b"Set-Cookie: f=1"), "a": moved(b"./")},
    "two lengths": headed(LENGTH, b"Content-Length: 7"),
    "not gzip": coded(GOAL, b"gzip"),
}
# A browser shows what came of these. To a corpus, that is a false page.
CUT_SHORT = {
    "half of gzip": coded(PACKED[: len(PACKED) // 2], b"gzip"),
    "half of inner gzip": coded(gzip.compress(PACKED[:-30]), b"gzip, gzip"),
    "half of brotli": coded(brotli.compress(GOAL)[:-20], b"br"),
    "half of zstd": coded(zstd.compress(GOAL)[:-20], b"zstd"),
    "reset": {"": Reset(reply(GOAL[:1200]))},
    "short of its length": {"": reply(GOAL[:1200], LENGTH)},
    "no last chunk": {"": reply(CHUNKS[:-5], b"Transfer-Encoding: chunked")},
}
CASES = REACHED | STAYED | FAILED | CUT_SHORT
FOLDERS = {name: f"/{number}/" for number, name in enumerate(CASES)}
TITLES = dict.fromkeys(REACHED, "Goal") | dict.fromkeys(STAYED, "Own") | dict.fromkeys(FAILED)


@pytest.fixture
def site():
    pages = {FOLDERS[name] + path: page for name in CASES for path, page in CASES[name].items()}
    with RawSite(pages) as served:
        yield served


def test_chromium_ends_where_the_tables_say(site):
    playwright = pytest.importorskip("playwright.sync_api")
    titles = {}
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=find_chromium()).new_page()
        for name, title in TITLES.items():
            try:
                page.goto(site.url(FOLDERS[name]), wait_until="commit")
                page.wait_for_function("title => document.title == title", arg=title or "", timeout=10_000)
                page.wait_for_timeout(0 if title == "Goal" else 100)
                titles[name] = page.title() or None
            except playwright.Error:
                titles[name] = None
    assert titles == TITLES


def test_classify_ends_there_too(site):
    async def title_of(fetcher, name):
        try:
            return name, (await fetcher.fetch_page(site.url(FOLDERS[name]))).title
        except FetchError:
            return name, None

    async def titles():
        async with Fetcher(delay=0, credentials=Credentials()) as fetcher:
            return dict(await asyncio.gather(*(title_of(fetcher, name) for name in CASES)))

    assert asyncio.run(titles()) == TITLES | dict.fromkeys(CUT_SHORT)


def test_a_crawl_ends_there_too(db, site):
    crawl(db, *(site.url(FOLDERS[name]) for name in TITLES), max_depth=0, settings={"RETRY_TIMES": "0"})
    rows = {row["url"]: row for row in query(db, "SELECT * FROM results")}
    assert {name: rows[site.url(FOLDERS[name])]["title"] for name in TITLES} == TITLES
    assert b"AB12" not in db.read_bytes()


@pytest.mark.usefixtures("short_waits")
@pytest.mark.parametrize("name", CUT_SHORT)
def test_a_fragment_is_a_temporary_failure(db, name):
    answers = iter([CUT_SHORT[name][""], reply(GOAL)])
    with RawSite({"/": lambda _: next(answers)}) as site:
        crawl(db, site.url("/"))
    assert query(db, "SELECT text FROM texts")[0]["text"].endswith("Café") and site.targets.count("/") == 2


def test_a_stub_for_readers_without_scripts_is_followed(db):
    pages = {
        "/": reply("<noscript><meta http-equiv=refresh content='0;url=/a'></noscript>"),
        "/a": reply(GOAL),
    }
    with RawSite(pages) as site:
        crawl(db, site.url("/"))
    assert query(db, "SELECT final_url, title FROM results") == [
        {"final_url": site.url("/a"), "title": "Goal"}
    ]


def test_links_are_requested_as_a_browser_spells_them_also_in_a_refresh(db):
    hrefs = {"100%": "100%", "?q=é": "?q=%E9", "%7eann": "%7eann", "http:/page": "page", "a?utm_term=1": "a"}
    anchors = "".join(f'<a href="{href}">treating disease</a>' for href in hrefs)
    pages = {f"/{path}": reply(GOAL + b"<p>%d" % number * 80) for number, path in enumerate(hrefs.values())}
    with RawSite(pages | {"/": reply(f"<meta charset=latin1>{OWN}{anchors}".encode("latin1"))}) as site:
        crawl(db, site.url("/"), follow="all")
        crawl(db, site.url("/"), follow="all", refresh=True)
    assert sorted(site.targets) == sorted(2 * ["/robots.txt", "/", *pages])
    assert query(db, "SELECT title FROM results WHERE url LIKE '%/100!%25' ESCAPE '!'") == [{"title": "Goal"}]
