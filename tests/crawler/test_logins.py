"""Cookies, headers and passwords go where they belong, and are never stored or shown."""

import subprocess
import sys
from base64 import b64encode

import pytest

from classifier.errors import InputError
from crawler.options import CrawlOptions
from tests.support.commands import PROJECT, json_lines, run
from tests.support.crawling import crawl, health, results
from tests.support.site import Reply, Site, html, redirect

SECRET = "k3y-of-the-reader"
BASIC = b64encode(f"ann:{SECRET}/".encode()).decode()
OWN_HANDLER = 'DOWNLOAD_HANDLERS={"http": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"}'


def skimhound(*arguments):
    command = [sys.executable, "-m", "skimhound", *map(str, arguments)]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, encoding="utf-8", timeout=120)
    return done.stdout + done.stderr


def guarded(page, is_let_in):
    return lambda hit: page if is_let_in(hit.headers) else Reply("Who are you?", 401)


def has_secret(headers):
    return any(secret in value for value in headers.values() for secret in (SECRET, BASIC))


def login_by(way, site, folder):
    if way == "password":
        return [site.url().replace("//", f"//ann:{SECRET}%2F@")]
    if way == "header":
        return [site.url(), "--header", f"x-api-key:  {SECRET}"]
    (folder / "jar").write_text(f"#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t{SECRET}\n")
    return [site.url(), "--cookies", folder / "jar"]


@pytest.mark.parametrize(
    ("way", "more"),
    [
        ("password", []),
        ("header", ["--workers", "2"]),
        ("cookies", ["-s", "TWISTED_REACTOR_ENABLED=1", "-s", OWN_HANDLER]),
    ],
)
def test_a_login_reaches_its_own_site_and_nothing_else(tmp_path, site, way, more):
    kept = tmp_path / "kept"
    kept.mkdir()
    with Site({"/linked": health(), "/moved": health()}, host="127.0.0.2") as other:
        pages = {"/": health("/a", "/away", other.url("/linked")), "/away": redirect(other.url("/moved"))}
        pages["/a"] = Reply(health(), headers={"Set-Cookie": f"later={SECRET}"})
        site.pages = {path: guarded(page, has_secret) for path, page in pages.items()}
        output = skimhound(
            *("crawl", *login_by(way, site, tmp_path), "--topic", "Health", "--delay", 0, "--scope", "web"),
            *("--db", kept / "a.db", "--warc", kept / "a.warc", "-s", "LOG_LEVEL=DEBUG", *more),
            *("-s", "HTTPCACHE_ENABLED=1", "-s", f"HTTPCACHE_DIR={kept}"),
        )
    assert {path: row["status"] for path, row in results(kept / "a.db").items()} == dict.fromkeys(
        ["/", "/a", "/away", "/linked"], 200
    )
    assert sorted(other.paths) == ["/linked", "/moved"] and not any(
        has_secret(hit.headers) for hit in other.hits
    )
    written = [output.encode(), *(path.read_bytes() for path in kept.rglob("*") if path.is_file())]
    assert len(written) > 10 and not any(
        secret.encode() in each for each in written for secret in (SECRET, BASIC)
    )


def test_a_run_that_lacks_the_login_says_so_and_the_next_makes_up_for_it(db, site, caplog):
    site.pages = {"/": guarded(health("/a"), has_secret), "/a": guarded(health(), has_secret)}
    header = (f"Authorization: Bearer {SECRET}",)
    crawl(db, site.url(), name="own", header=header, max_pages=1)
    assert "lacks it" not in caplog.text
    crawl(db, name="own", max_pages=9)
    assert "--header. This run lacks it" in caplog.text and results(db)["/a"]["status"] == 401
    assert crawl(db, name="own", header=header).finds == 2


@pytest.mark.parametrize("form", ["/account", "/account?next={}", "http://sso.test/login"])
def test_pages_that_were_sent_to_a_login_form_are_asked_for_again(db, site, form):
    def page_or_form(page):
        return lambda hit: page if has_secret(hit.headers) else redirect(form.format(hit.path))

    pages = {"/": health("/a", "/b", "/c")} | {path: health() for path in ("/a", "/b", "/c")}
    site.pages = {path: page_or_form(page) for path, page in pages.items()}
    site.pages |= {
        form.format(path): html("Sign in", "Please sign in.") + "<input type=password>" for path in pages
    }
    header = (f"Key: {SECRET}",)
    crawl(db, site.url(), name="own", header=header, max_pages=1)
    assert crawl(db, name="own", max_pages=9).finds == 1
    assert crawl(db, name="own", header=header).finds == 4


@pytest.mark.parametrize("remembers", [True, False])
@pytest.mark.parametrize("at_once", ["1", "4"])
def test_every_run_gets_through_a_gate_with_one_url(db, site, remembers, at_once):
    def cookies(hit):
        return dict(pair.split("=") for pair in hit.headers.get("Cookie", "").split("; ") if pair)

    def behind_the_gate(page):
        def answer(hit):
            back = {"Set-Cookie": f"back={hit.path}"} if remembers else {}
            return (
                page
                if "session" in cookies(hit)
                else Reply(status=302, headers={"Location": "/gate", **back})
            )

        return answer

    paths = [f"/{letter}" for letter in "abcdef"]
    pages = {"/": health(*paths)} | {path: health().replace("Treating disease", path, 1) for path in paths}
    site.pages = {path: behind_the_gate(page) for path, page in pages.items()}
    site.pages["/gate"] = lambda hit: Reply(
        status=302, headers={"Location": cookies(hit).get("back", "/"), "Set-Cookie": "session=1"}
    )
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": at_once}
    crawl(db, site.url(), max_pages=2, settings=settings)
    assert crawl(db, site.url(), settings=settings).finds == 7
    assert crawl(db, site.url(), settings=settings, refresh=True).refresh.unchanged == 7
    assert [results(db)[path]["title"] for path in paths] == paths


def test_a_sessions_key_is_not_logged_with_a_failure(db, site):
    cut_short = Reply("<p>", headers={"Content-Length": 99, "Connection": "close"})
    site.pages = {"/": redirect(f"/?PHPSESSID={SECRET}"), f"/?PHPSESSID={SECRET}": cut_short}
    output = skimhound(
        "crawl", site.url(), "--db", db, "--delay", 0, "-s", "LOG_LEVEL=DEBUG", "-s", "RETRY_TIMES=0"
    )
    assert "cut short" in output and SECRET not in output


def test_a_sites_cookies_go_back_to_it_alone(db, site):
    with Site({"/b": health()}) as neighbour:
        first = Reply(health("/a", neighbour.url("/b")), headers={"Set-Cookie": "visit=1"})
        site.pages = {"/": first, "/a": health()}
        crawl(db, site.url(), scope="web")
    assert site.hits[-1].headers["Cookie"] == "visit=1"
    assert [hit.headers.get("Cookie") for hit in neighbour.hits] == [None, None]


def test_cookies_can_be_turned_off(db, site):
    site.pages = {"/": Reply(health("/a"), headers={"Set-Cookie": "visit=1"}), "/a": health()}
    crawl(db, site.url(), settings={"COOKIES_ENABLED": "0"})
    assert site.paths == ["/", "/a"] and "Cookie" not in site.hits[-1].headers


def test_a_cache_keeps_no_session_from_starting(tmp_path, site):
    def page(hit):
        return health() if "Cookie" in hit.headers else redirect("/gate")

    site.pages = {"/": page, "/gate": Reply(status=302, headers={"Location": "/", "Set-Cookie": "visit=1"})}
    settings = {"HTTPCACHE_ENABLED": "1", "HTTPCACHE_DIR": str(tmp_path / "cache")}
    assert [crawl(tmp_path / name, site.url(), settings=settings).finds for name in ("a", "b")] == [1, 1]


def test_classify_uses_a_password_and_does_not_show_it(site):
    site.pages = {"/": guarded(health(), has_secret)}
    typed = site.url().replace("//", f"//ann:{SECRET}%2F@")
    result = run("classify", typed, f"{typed}missing", "--format", "jsonl", "--delay", 0)
    assert json_lines(result.stdout)[0]["category"] == "Health" and SECRET not in result.output


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"header": (SECRET,)}, "Name: value"),
        ({"header": (f"A: b\r\nC: {SECRET}",)}, "one line"),
        ({"header": (f"Host: {SECRET}",)}, "Host cannot be given"),
        ({"cookies": f"session={SECRET}"}, "cannot be read"),
        ({"seeds": (f"http://ann:{SECRET}/x@127.0.0.1/",)}, "%2F"),
    ],
)
def test_a_mistake_is_named_and_the_secret_is_not(db, options, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        crawl(db, *options.pop("seeds", ["http://127.0.0.1/"]), **options)
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize("given", [{"header": f"A: {SECRET}"}, {"seeds": f"http://a:{SECRET}@a.test/"}])
def test_scrapyd_is_given_no_secret(given):
    assert SECRET not in repr(CrawlOptions.from_arguments(given))
    with pytest.raises(InputError, match="Scrapyd logs"):
        CrawlOptions.from_arguments(given | {"_job": "1"})
