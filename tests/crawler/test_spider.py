"""`scrapy crawl focused`, in this project and in another."""

import json

import pytest

from classifier.errors import InputError, SkimhoundError
from crawler.options import CrawlOptions
from tests.support.crawling import closed_url, crawl, gallery, health, results, scrapy_crawl
from tests.support.network import Authority
from tests.support.site import Site, redirect

UNSAFE_PROJECT = """
SPIDER_MODULES = ["crawler.spiders"]
ROBOTSTXT_OBEY = False
USER_AGENT = "Mozilla/5.0"
DOWNLOADER_MIDDLEWARES = {"project.Mark": 100}

class Mark:
    def process_request(self, request):
        request.headers["X-Mark"] = "yes"
"""


@pytest.fixture
def site(site):
    site.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /no",
        "/": health("/gallery", "/missing", "/moved"),
        "/gallery": gallery("/a"),
        "/moved": redirect("/no"),
        "/a": health(),
    }
    return site


def arguments(db, site):
    return [f"-a{pair}" for pair in (f"seeds={site.url()}", "topic=Health", "delay=0", f"db={db}")]


def test_each_page_is_an_item(db, site, tmp_path):
    feed = tmp_path / "items.jsonl"
    done = scrapy_crawl(*arguments(db, site), "-O", f"{feed}:jsonl", "-s", "USER_AGENT=Mine")
    assert done.returncode == 0, done.stderr
    items = [json.loads(line) for line in feed.read_text(encoding="utf-8").splitlines()]
    assert sorted(item["url"] for item in items) == sorted(row["url"] for row in results(db).values())
    assert {item["url"]: item["method"] for item in items}[site.url("/gallery")] == "links"
    assert {hit.headers["User-Agent"] for hit in site.hits} == {"Mine"}
    assert "/no" not in site.paths
    assert "WARNING" not in done.stderr


def test_the_spider_is_as_safe_in_another_project(db, site, tmp_path):
    (tmp_path / "project.py").write_text(UNSAFE_PROJECT, encoding="utf-8")
    done = scrapy_crawl(*arguments(db, site), cwd=tmp_path, SCRAPY_SETTINGS_MODULE="project")
    assert done.returncode == 0, done.stderr
    assert sorted(site.paths) == ["/", "/a", "/gallery", "/missing", "/moved"]
    assert all(hit.headers["User-Agent"].startswith("Skimhound/") for hit in site.hits)
    assert all(hit.headers["X-Mark"] == "yes" for hit in site.hits)
    assert "listening" not in done.stderr
    assert "ERROR" not in done.stderr


@pytest.mark.parametrize(
    ("option", "status", "words"), [("topic=Nope", 2, "Health"), ("delay=0", 1, "No seed")]
)
def test_a_failure_is_one_line_and_an_exit_status(db, tmp_path, option, status, words):
    given = f"-aseeds={closed_url()}", f"-adb={db}", f"-a{option}", "-sRETRY_ENABLED=0"
    done = scrapy_crawl(*given, cwd=tmp_path, SCRAPY_SETTINGS_MODULE="crawler.settings")
    assert done.returncode == status
    assert words in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_certificates_are_verified(db, tmp_path, monkeypatch):
    authority = Authority(tmp_path)
    with Site({"/": health()}, tls=authority.server_context("localhost")) as site:
        with pytest.raises(SkimhoundError, match="certificate"):
            crawl(db, f"https://localhost:{site.port}/")
        assert site.hits == []
        monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
        assert crawl(db, f"https://localhost:{site.port}/").on_topic == 1


def test_arguments_are_read_from_text():
    given = {
        "seeds": "http://a.test/x,y.html,https://b.test, c.test,127.0.0.1:80",
        "max-pages": "5",
        "_job": "1",
    }
    options = CrawlOptions.from_arguments(given | {"topic": "Health,Science & Technology"})
    assert options.seeds == ("http://a.test/x,y.html", "https://b.test", "c.test", "127.0.0.1:80")
    assert (options.max_pages, options.topic) == (5, ("Health", "Science & Technology"))


@pytest.mark.parametrize(
    "given", [{"max_pages": "x"}, {"max_pages": "0"}, {"delay": "nan"}, {"scope": "all"}, {"maxpages": "1"}]
)
def test_bad_arguments_are_refused(given):
    with pytest.raises(InputError):
        CrawlOptions.from_arguments(given)
