"""`--render`, with the real spider and real Chromium."""

import json
import select
import socket
import sys
from itertools import pairwise

import pytest

from classifier.errors import InputError
from crawler.rendering import installation
from tests.support.browser import find_chromium
from tests.support.commands import assert_refused, run
from tests.support.crawling import HEALTH, be_patient, crawl, health, query, results
from tests.support.network import Authority, Proxy, stub_dns
from tests.support.site import Reply, Site, redirect

SHOW = """
const show = async url => {
  const {text, links} = await (await fetch(url, {headers: {"X-Key": "k"}})).json();
  const anchors = links.map(link => `<a href="${link}">treating disease</a>`).join(" ");
  document.querySelector("#root").innerHTML = `<main><p>${text} ${anchors}</p></main>`;
};
"""


def shell(code="", head=""):
    return f'<!doctype html><title>App</title>{head}<body><div id="root"></div><script>{code}</script>'


def script(code):
    return Reply(code, content_type="text/javascript")


def data(*links):
    return Reply(json.dumps({"text": HEALTH + " Café.", "links": links}), content_type="application/json")


@pytest.fixture
def chromium():
    pytest.importorskip("playwright")
    return find_chromium()


@pytest.mark.usefixtures("chromium")
def test_an_app_is_read_and_followed_politely_at_one_page_each(db, site):
    app = shell(head='<link rel="stylesheet" href="/a.css"><script type="module" src="/app.js"></script>')
    site.pages = {
        "/robots.txt": "User-agent: *\nCrawl-delay: 0.2",
        "/": Reply(app, headers={"ETag": '"shell"'}),
        "/second": app,
        "/plain": health(),
        "/app.js": redirect("/v2.js"),
        "/v2.js": script(
            SHOW + "show('/api' + location.pathname).then(() => location.pathname == '/' && fetch('/busy'))"
        ),
        "/api/": data("/second", "/plain"),
        "/busy": Reply(status=429, headers={"Retry-After": "2"}),
        "/api/second": data(),
    }
    crawl(db, site.url(), render=True, max_pages=3, settings={"USER_AGENT": "Skimhound/mine"})
    assert {path: row["category"] for path, row in results(db).items()} == dict.fromkeys(
        ("/", "/second", "/plain"), "Health"
    )
    assert "Café" in query(db, "SELECT text FROM texts WHERE url LIKE '%second'")[0]["text"]
    assert sorted(hit.path for hit in site.hits) == sorted(site.pages)
    assert all(b.time - a.time >= (1.99 if a.path == "/busy" else 0.19) for a, b in pairwise(site.hits))
    assert {hit.headers["User-Agent"] for hit in site.hits} == {"Skimhound/mine"}
    assert all(hit.headers["X-Key"] == "k" for hit in site.hits if hit.path.startswith("/api"))


@pytest.mark.usefixtures("chromium")
def test_the_browser_gets_past_no_rule(db, tmp_path, monkeypatch):
    authority = Authority(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    stub_dns(monkeypatch, "inside.test")
    monkeypatch.setattr("crawler.rendering.browser.NO_WEBRTC", "0")  # As if a script had got the class back.
    with (
        Site(tls=authority.server_context("app.test")) as app,
        Site(tls=authority.server_context("cdn.test")) as cdn,
        Proxy({"app.test": app, "cdn.test": cdn}) as proxy,
        Site({"/seed": health()}) as private_seed,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        proxy.use(monkeypatch)
        udp.bind(("127.0.0.1", 0))
        on_tcp, on_udp = (f"127.0.0.1:{each.getsockname()[1]}" for each in (tcp, udp))
        refused = ["/no", "/logout", "/to-no", "/to-private", "/large", "/photo", "https://cdn.test/no"]
        refused += [f"http://{on_tcp}/", private_seed.url("/secret")]
        refused += [f"https://inside.test:{tcp.getsockname()[1]}/"]
        code = f"""
        const attempt = action => {{ try {{ action() }} catch {{}} }};
        attempt(() => new WebSocket("ws://{on_tcp}/"));
        attempt(() => new WebTransport("https://{on_udp}/"));
        attempt(() => navigator.serviceWorker.register("/worker.js"));
        attempt(() => new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws://{on_tcp}/")']))));
        attempt(() => navigator.sendBeacon("/beacon"));
        attempt(() => window.open("/popup"));
        attempt(() => {{
          const urls = ["stun:{on_udp}", "turn:{on_tcp}?transport=tcp"];
          const iceServers = [{{urls, username: "a", credential: "b"}}];
          const peer = new RTCPeerConnection({{iceServers}});
          peer.createDataChannel("x");
          peer.setLocalDescription();
        }});
        document.body.insertAdjacentHTML("beforeend", `<img src="/a.png"><video src="/a.mp4"></video>
          <iframe src="/frame"></iframe><link rel="preconnect" href="http://{on_tcp}">`);
        const tries = [...{json.dumps(refused)}.map(url => fetch(url)), fetch("/post", {{method: "POST"}})];
        Promise.allSettled(tries).then(async all => {{
          if (all.every(one => one.status == "rejected")) await show("/api");
          location = "/elsewhere";
        }});
        """
        rules = "User-agent: *\nDisallow: /no"
        cdn.pages = {"/robots.txt": rules, "/app.js": script(SHOW + code)}
        app.pages = {
            "/": shell(head='<script defer src="https://cdn.test/app.js"></script>'),
            "/to-no": redirect("/no"),
            "/to-private": redirect(f"http://{on_tcp}/"),
            "/large": script(" " * 50_001),
            "/photo": Reply(b"\x89PNG", content_type="image/png"),
            "/api": data(),
        }
        allowed = sorted(app.pages)
        app.pages["/robots.txt"] = rules
        settings = {"DOWNLOAD_MAXSIZE": "50000", "DEFAULT_REQUEST_HEADERS": '{"Authorization": "mine"}'}
        seeds = "https://app.test/", private_seed.url("/seed")
        crawl(db, *seeds, render=True, exclude=("logout",), max_depth=0, settings=settings)
        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert results(db)["/"]["category"] == "Health"
    assert (sorted(app.paths), cdn.paths, private_seed.paths) == (allowed, ["/app.js"], ["/seed"])
    assert set(proxy.hosts) == {"app.test", "cdn.test"}
    assert all(hit.headers["Authorization"] == "mine" for hit in app.hits if hit.path == "/")
    assert not any(name.lower() == "authorization" for hit in cdn.hits for name in hit.headers)


@pytest.mark.usefixtures("chromium")
def test_a_failed_rendering_keeps_the_shells_verdict(db, site, monkeypatch):
    be_patient(monkeypatch)
    site.pages = {
        "/frozen": shell("while (true) {}"),
        "/huge": shell("root.innerText = 'disease '.repeat(9000)"),
        "/restless": shell(f"root.innerText = '{HEALTH}'; setInterval(() => root.append('.'), 20)"),
    }
    # Apart, as the frozen tab would take the processor from the others.
    for paths, grace in ((["/huge", "/restless"], 120), (["/frozen"], 2)):
        monkeypatch.setattr("crawler.rendering.browser.SECONDS_OF_GRACE", grace)
        settings = {"DOWNLOAD_TIMEOUT": "3", "DOWNLOAD_MAXSIZE": "50000"}
        crawl(db, *map(site.url, paths), render=True, settings=settings)
    rows = results(db)
    for path in ("/frozen", "/huge"):
        assert (rows[path]["status"], rows[path]["category"]) == (200, None)
        assert "script" in rows[path]["reason"].lower()
    assert rows["/restless"]["category"] == "Health"


def test_the_browser_starts_only_for_a_shell_and_may_fail_to(
    db, site, chromium, monkeypatch, tmp_path, capsys
):
    starts = []
    monkeypatch.setattr(
        "crawler.components.rendering.find_browser", lambda: starts.append(1) or str(tmp_path / "gone")
    )
    site.pages = {"/": health() + "<script>1</script>", "/app": shell("1")}
    crawl(db, site.url(), render=True)
    crawl(db, site.url("/app"))
    assert starts == []
    crawl(tmp_path / "other.db", site.url("/app"), render=True)
    assert starts == [1]
    assert f"Cannot render {site.url('/app')}" in capsys.readouterr().err
    assert "script" in results(tmp_path / "other.db")["/app"]["reason"].lower()


def test_a_missing_extra_is_one_line_before_the_crawl(db, site, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    assert_refused(run("crawl", site.url(), "--render", "--db", db), "[render]")
    assert (site.hits, db.exists()) == ([], False)


@pytest.mark.usefixtures("chromium")
def test_without_chromium_on_path_playwrights_own_is_sought(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(InputError, match="playwright install chromium"):
        installation.find_browser()
    own = installation.Path(installation.path_of_playwrights_own())
    assert own.is_relative_to(tmp_path)
    own.parent.mkdir(parents=True)
    own.touch()
    assert installation.find_browser() == str(own)
