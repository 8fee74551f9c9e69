import subprocess
import sys
import time
from pathlib import Path
from threading import Event

import psutil
import pytest

from extension.server.crawls.progress import read_progress
from extension.server.crawls.supervisor import MAX_RUNNING
from storage.crawls import find_crawl
from storage.store import open_store
from tests.support.health_site import ARTICLE
from tests.support.server import running_server
from tests.support.site import Reply


def start(server, *pages, **fields):
    return server.request("POST", "/v1/crawls", {"pages": pages, "max_pages": 3, **fields})


def eventually(look):
    deadline = time.monotonic() + 120
    while not (seen := look()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return seen


def ending(server, name):
    def ended():
        status = server.request("GET", f"/v1/crawls/{name}").body
        return status["state"] in ("stopped", "failed") and status

    return eventually(ended)


@pytest.fixture
def hanging(site):
    """An event that is set once a crawl waits for /article, which does not answer."""
    arrived, release = Event(), Event()
    site.pages["/article"] = lambda _: (arrived.set(), release.wait(120), ARTICLE)[-1]
    yield arrived
    release.set()


def test_a_tab_behind_a_login_gives_the_topic_and_leaves_no_trace(site, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    site.pages["/private"] = Reply("Log in", 401)
    links = '<a href="/p/0">diabetes</a> <a href="/out?key=1">leave</a>'
    typed = "<p contenteditable>zanzibar zanzibar zanzibar</p>"
    tab = ARTICLE.replace("</p>", f" Shown to members only. {links}</p>{typed}")
    url = site.url("/private").replace("//", "//ann:zanzibar@") + "#zanzibar"
    with running_server(tmp_path) as server:
        answer = start(server, {"url": url, "html": tab})
        assert answer.status == 201
        name = answer.body["name"]
        status = ending(server, name)
        assert (status["state"], status["pages"], status["finds"]) == ("stopped", 3, 1), status
        assert set(site.paths) == {"/", "/p/0", "/private"}
        with open_store(server.printed("Store")) as store, store.session() as session:
            crawl = find_crawl(session, name)
        assert (crawl.options["model"], crawl.options["delay"]) == ("taught", 1)
        assert "malaria" in str(crawl.topic)
        assert "zanzibar" not in str(crawl)
        assert server.stop() == ""
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if b"members only" in path.read_bytes()] == []


def test_a_stopped_crawl_can_be_resumed(server, site, hanging):
    name = start(server, {"url": site.url("/article")}).body["name"]
    assert hanging.wait(120)
    assert server.request("GET", f"/v1/crawls/{name}").body["state"] == "running"
    assert server.request("POST", f"/v1/crawls/{name}/stop").body["state"] == "stopping"
    status = ending(server, name)
    assert (status["state"], status["stop_reason"], status["message"]) == ("stopped", "interrupted", None)

    site.pages["/article"] = ARTICLE
    resume = [sys.executable, "-m", "skimhound", "crawl", "--name", name, "--db", server.printed("Store")]
    subprocess.run(resume, check=True, capture_output=True, timeout=120)
    status = server.request("GET", f"/v1/crawls/{name}").body
    assert (status["pages"], status["stop_reason"]) == (1, "finished")
    server.request("DELETE", f"/v1/crawls/{name}")
    assert server.request("GET", f"/v1/crawls/{name}").status == 404


def test_a_failure_gives_its_cause(server, site):
    site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /", content_type="text/plain")
    status = ending(server, start(server, {"url": site.url("/--help")}).body["name"])
    assert status["state"] == "failed"
    assert status["message"].endswith("/--help: the site's robots.txt forbids it.")


def test_a_crawl_whose_process_is_killed_says_so(server, site, hanging):
    # With a larger budget, a second process would try the spare seeds.
    name = start(server, {"url": site.url("/article")}, max_pages=1).body["name"]
    assert hanging.wait(120)
    for child in psutil.Process(server.process.pid).children(recursive=True):
        if "crawler.spiders.launch" in child.cmdline() and not child.children():
            child.kill()
    assert "ended from outside" in ending(server, name)["message"]


def test_only_a_few_run_at_once_and_they_can_be_stopped_while_they_start(server, site, hanging):
    *running, refused = [start(server, {"url": site.url("/article")}) for _ in range(MAX_RUNNING + 1)]
    for answer in running:
        server.request("POST", f"/v1/crawls/{answer.body['name']}/stop")
    assert refused.status == 429
    assert {ending(server, answer.body["name"])["state"] for answer in running} == {"stopped"}


def test_a_crawl_ends_with_a_server_that_is_killed(tmp_path, site, hanging):
    with running_server(tmp_path) as server:
        name = start(server, {"url": site.url("/article")}).body["name"]
        assert hanging.wait(120)
    with open_store(Path(server.printed("Store"))) as store:
        eventually(lambda: not read_progress(store, name).is_running)
        assert read_progress(store, name).pages == 0


@pytest.mark.parametrize(
    "change",
    [
        {"pages": []},
        {"pages": "a"},
        {"pages": [1]},
        {"pages": [{"url": "--db=x"}]},
        {"pages": [{"url": "file:///a.html"}]},
        {"pages": [{"url": "http://a.test/", "html": 1}]},
        {"pages": [{"url": "http://a.test/"}] * 101},
        *({"max_pages": value} for value in (0, True, 1.5, "3", None, 10**30)),
        *({"scope": value} for value in ("--help", [])),
    ],
    ids=lambda change: str(change)[:40],
)
def test_a_wrong_order_gets_400(server, site, change):
    answer = server.request("POST", "/v1/crawls", {"pages": [{"url": site.url()}], "max_pages": 3} | change)
    assert answer.status == 400
    assert answer.body["message"]


def test_an_unknown_crawl_gets_404(server):
    assert server.request("GET", "/v1/crawls/none").status == 404
    assert server.request("POST", "/v1/crawls/none/stop").status == 404
