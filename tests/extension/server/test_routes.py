import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from urllib.parse import quote

import pytest

from classifier.verdict import MAX_PROBES
from extension.server.bodies import MAX_BODY_BYTES
from storage.personal.models import open_model
from tests.support.health_site import ARTICLE, ARTICLE_TEXT


def lookup(server, url):
    return server.request("GET", f"/v1/lookup?url={quote(url, safe='')}")


def test_a_tab_gets_the_models_verdict_and_is_neither_fetched_nor_stored(server, site):
    url = site.url("/behind-a-login")
    status, verdict, _ = server.classify(ARTICLE, url, probe=True)
    assert (status, verdict["category"], verdict["method"]) == (200, "Health", "text")
    assert verdict == open_model("taught").classify(ARTICLE, url=url).to_dict()
    assert site.hits == []
    assert lookup(server, url).status == 404


def test_a_page_of_images_is_probed_only_if_asked(server, site):
    gallery = site.pages["/gallery"], site.url("/gallery")
    _, verdict, headers = server.classify(*gallery)
    assert verdict["category"] is None
    assert verdict["reason"]
    assert headers["Skimhound-Could-Probe"] == "true"
    assert site.hits == []

    _, verdict, headers = server.classify(*gallery, probe=True)
    assert (verdict["category"], verdict["method"]) == ("Health", "links")
    assert "Skimhound-Could-Probe" not in headers
    assert len(site.paths) == MAX_PROBES
    assert "/gallery" not in site.paths


def test_a_page_from_elsewhere_cannot_aim_probes_at_this_machine(server, site):
    gallery = f'<base href="{site.url()}">' + site.pages["/gallery"]
    assert server.classify(gallery, "https://example.test/", probe=True).body["category"] is None
    assert site.hits == []


def test_what_a_crawl_stored_answers_look_ups_and_thin_pages(server, site):
    crawl = ["crawl", site.url("/gallery"), "--follow", "all", "--topic", "Health", "--delay", "0"]
    command = [sys.executable, "-m", "skimhound", *crawl, "--db", server.printed("Store")]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    site.hits.clear()

    stored = lookup(server, site.url("/p/0#top")).body
    assert (stored["category"], stored["language"]) == ("Health", "en")
    _, verdict, headers = server.classify(site.pages["/gallery"], site.url("/another-gallery"))
    assert (verdict["category"], verdict["method"]) == ("Health", "links")
    assert "Skimhound-Could-Probe" not in headers
    assert site.hits == []


def test_a_tab_of_several_megabytes(server):
    assert server.classify(f"<p>{ARTICLE_TEXT}</p>" * 4000).body["category"] == "Health"


def test_fifty_tabs_are_answered_while_a_probe_hangs(server, site):
    arrived, release = Event(), Event()

    def hang(hit):
        arrived.set()
        release.wait(30)
        return ""

    site.pages["/robots.txt"] = hang
    with ThreadPoolExecutor(51) as pool:
        stuck = pool.submit(server.classify, site.pages["/gallery"], site.url("/gallery"), probe=True)
        assert arrived.wait(30)
        assert {answer.body["category"] for answer in pool.map(server.classify, [ARTICLE] * 50)} == {"Health"}
        assert not stuck.done()
        release.set()


@pytest.mark.parametrize("url", ["", "about:blank", "file:///a.html", "http://[", "https://a.test/\ud800"])
@pytest.mark.parametrize("html", ["", "<title>\ud83d\0</title><a href='/a'><img></a>"])
def test_odd_tabs_get_a_verdict(server, url, html):
    status, verdict, _ = server.classify(html, url)
    assert (status, verdict["category"]) == (200, None)


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff\xfe\xfd", b"[" * 100_000, {}, {"html": 1}, {"html": "", "probe": "yes"}],
    ids=lambda body: str(body)[:30],
)
def test_a_malformed_body_gets_400(server, body):
    answer = server.request("POST", "/v1/classify", body)
    assert answer.status == 400
    assert answer.body["message"]


def test_a_body_past_the_limit_is_refused_before_it_is_read(server):
    answer = server.request("POST", "/v1/classify", headers={"Content-Length": MAX_BODY_BYTES + 1})
    assert (answer.status, answer.body) == (413, {"message": "The body is larger than 20 MiB."})


def test_a_chunked_body_has_the_same_limit(server):
    assert server.request("POST", "/v1/classify", iter([b" " * MAX_BODY_BYTES, b"{}"])).status == 413


@pytest.mark.parametrize(
    ("path", "status"),
    [("/v1/nothing", 404), ("/v1/classify", 405), ("/v1/lookup", 400), ("/v1/lookup?url=ftp://a.test", 400)],
)
def test_other_errors_are_json_too(server, path, status):
    answer = server.request("GET", path)
    assert answer.status == status
    assert answer.body["message"]
