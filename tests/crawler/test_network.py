"""Addresses, proxies, certificates and hostile replies, with the real spider."""

import itertools
import time
import zlib

import brotli
import pytest

from classifier.errors import SkimhoundError
from crawler.options import Plan
from crawler.web.limits import DEFAULT_DELAY_SECONDS, MAX_REPLY_BYTES
from tests.support.commands import json_lines, run
from tests.support.crawling import be_patient, crawl, gallery, health, query, results, scrapy_crawl
from tests.support.network import CREDENTIALS, PASSWORD, Authority, Proxy, stub_dns
from tests.support.server import running_server
from tests.support.site import Reply, Site, redirect

NO_RETRIES = {"RETRY_ENABLED": "0"}


def test_a_public_seed_leads_to_no_private_address(db, site, monkeypatch):
    stub_dns(monkeypatch, "inside.test")
    with Site() as private, Site() as sly, Proxy({"public.test": site, "sly.test": sly}) as proxy:
        proxy.use(monkeypatch)
        hosts = ("127.0.0.1", "127.1", "localhost", "inside.test")
        doors = {f"/door/{host}/": redirect(f"http://{host}:{private.port}/in") for host in hosts}
        links = [f"http://{host}:{private.port}/" for host in hosts]
        site.pages = {"/": health(*links, *doors, "http://sly.test/", "/last"), "/last": health(), **doors}
        sly.pages = {"/robots.txt": redirect(private.url("/robots.txt"))}
        crawl(db, "http://public.test/", scope="web", settings=NO_RETRIES)
        assert private.hits == []
        assert set(proxy.hosts) == {"public.test", "sly.test"}
    rows = results(db)
    assert rows["/last"]["category"] == "Health"
    assert all("private address" in rows[door]["error"] for door in doors)


def test_a_seed_may_be_private_but_not_the_names_that_it_links_to(db, site, monkeypatch):
    stub_dns(monkeypatch, "intranet.test", "inside.test")
    monkeypatch.setenv("no_proxy", "*")
    with Site() as private:
        inside = f"http://inside.test:{private.port}/"
        site.pages = {"/": health(inside, private.url(), "/door", "/a"), "/a": health()}
        site.pages["/door"] = redirect(inside + "in")
        crawl(db, f"http://intranet.test:{site.port}/", scope="web")
        assert private.hits == []
    rows = results(db)
    assert rows["/a"]["category"] == "Health"
    assert "private address" in rows["/door"]["error"]


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)


@pytest.fixture
def proxy(authority, monkeypatch):
    """It is the only way to https://far.test, whose certificate is from a private authority."""
    pages = {"/": health("/a"), "/a": health()}
    with Site(pages, tls=authority.server_context("far.test")) as far, Proxy({"far.test": far}) as running:
        running.use(monkeypatch)
        stub_dns(monkeypatch)
        monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
        yield running


@pytest.fixture
def stub_dns_in_children(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import socket\n"
        "real = socket.getaddrinfo\n"
        "def look_up(host, *more, **named):\n"
        "    if host != '127.0.0.1':\n"
        "        raise socket.gaierror(socket.EAI_NONAME, 'unknown')\n"
        "    return real(host, *more, **named)\n"
        "socket.getaddrinfo = look_up\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


@pytest.mark.usefixtures("stub_dns_in_children")
def test_a_crawl_uses_the_proxy_and_keeps_its_password_to_itself(db, site, proxy):
    site.pages = {"/near": health()}
    seeds = f"seeds=https://far.test/,https://down.test/x,http://down.test/y,{site.url('/near')}"
    options = [part for option in (seeds, f"db={db}", "topic=Health", "delay=0") for part in ("-a", option)]
    done = scrapy_crawl(*options, "-L", "DEBUG", "-s", "RETRY_ENABLED=0")
    assert "DEBUG: Crawled (200) <GET https://far.test/a>" in done.stderr
    assert {path for path, row in results(db).items() if row["category"]} == {"/", "/a", "/near"}
    assert set(proxy.hosts) == {"far.test", "down.test"}
    assert not any("Proxy-Authorization" in hit.headers for hit in site.hits + proxy.sites["far.test"].hits)
    stored = b"".join(path.read_bytes() for path in db.parent.glob(f"{db.name}*") if path.is_file())
    for secret in (PASSWORD, CREDENTIALS):
        assert secret not in done.stdout + done.stderr
        assert secret.encode() not in stored


def test_classify_uses_the_proxy_and_the_authority(proxy, monkeypatch):
    assert json_lines(run("classify", "https://far.test/", "--json").stdout)[0]["category"] == "Health"
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "certificate" in run("classify", "https://far.test/", "--json").output


@pytest.mark.usefixtures("stub_dns_in_children", "proxy")
def test_the_servers_probes_use_the_proxy_and_the_authority(tmp_path):
    with running_server(tmp_path) as server:
        verdict = server.classify(gallery("/", "/a"), "https://far.test/gallery", probe=True).body
        assert (verdict["category"], verdict["method"]) == ("Health", "links")
        assert PASSWORD not in server.stop()


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_wrong_password_is_blamed_on_the_proxy(proxy, monkeypatch, scheme):
    proxy.use(monkeypatch, password="mistyped")
    output = run("classify", f"{scheme}://far.test/", "--json").output
    assert "the proxy wants a user name and password" in output
    assert "mistyped" not in output


def test_a_socks_proxy_is_refused_and_not_bypassed(db, proxy, monkeypatch):
    monkeypatch.setenv("https_proxy", proxy.variables()["https_proxy"].replace("http:", "socks5:"))
    with pytest.raises(SkimhoundError, match="not an HTTP or HTTPS proxy"):
        crawl(db, "https://far.test/")
    assert proxy.hosts == []


def test_bad_certificates_are_recorded_and_the_crawl_goes_on(db, proxy, authority, tmp_path_factory):
    stranger = Authority(tmp_path_factory.mktemp("stranger"))
    with (
        Site(tls=authority.server_context("old.test", days_left=-1)) as old,
        Site(tls=stranger.server_context("stranger.test")) as unknown,
    ):
        far = proxy.sites["far.test"]
        proxy.sites |= {"old.test": old, "stranger.test": unknown, "misnamed.test": far}
        seeds = [f"https://{host}/" for host in proxy.sites]
        assert crawl(db, *seeds).stop_reason == "finished"
    failed = query(db, "SELECT host FROM results WHERE error LIKE '%certificate%' ORDER BY host")
    assert [row["host"] for row in failed] == ["misnamed.test", "old.test", "stranger.test"]
    assert results(db)["/a"]["category"] == "Health"


def drip():
    while True:
        yield b"<p>"
        time.sleep(0.1)


def endless_gzip():
    packer = zlib.compressobj(wbits=31)
    while True:
        yield packer.compress(b" " * (1 << 20)) + packer.flush(zlib.Z_SYNC_FLUSH)


def test_hostile_replies_are_recorded_and_the_crawl_goes_on(db, site, monkeypatch):
    be_patient(monkeypatch, except_for="/drip")
    bomb = brotli.compress(b" " * 4 * MAX_REPLY_BYTES, quality=1)
    site.pages = {
        "/endless": Reply(itertools.repeat(b"<p>" * 20_000)),
        "/gzip": Reply(endless_gzip(), headers={"Content-Encoding": "gzip"}),
        "/brotli": Reply(bomb, headers={"Content-Encoding": "br"}),
        "/drip": Reply(drip()),
        "/radio": Reply(drip(), content_type="audio/mpeg"),
        "/moved": Reply(drip(), status=302, headers={"Location": "/good"}),
    }
    site.pages |= {"/": health(*site.pages), "/good": health()}
    summary = crawl(db, site.url(), settings=NO_RETRIES | {"DOWNLOAD_TIMEOUT": "0.5"})
    rows = results(db)
    assert all("larger than" in rows[path]["error"] for path in ("/endless", "/gzip", "/brotli"))
    assert "too long" in rows["/drip"]["error"]
    assert (rows["/radio"]["status"], rows["/radio"]["reason"]) == (
        200,
        "It is not an HTML page but audio/mpeg.",
    )
    assert (rows["/moved"]["category"], summary.stop_reason) == ("Health", "finished")


def test_classify_drops_other_replies_after_their_headers(site):
    site.pages = {"/radio": Reply(drip(), content_type="audio/mpeg")}
    assert "not an HTML page but audio/mpeg" in run("classify", site.url("/radio"), "--json").output


def test_a_crawl_and_a_single_fetch_have_one_default_delay():
    assert Plan().delay == DEFAULT_DELAY_SECONDS
