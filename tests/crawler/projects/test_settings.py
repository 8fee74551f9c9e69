"""A project's politer setting wins, and one that loses is named once."""

import re
import signal
import sys
import threading
import time
from itertools import pairwise

import pytest

from tests.support.commands import run
from tests.support.crawling import health, results
from tests.support.project import warnings_in
from tests.support.site import Reply


@pytest.fixture
def site(site):
    site.pages = {"/": health("/a", "/b", "/c"), "/a": health("/deep"), "/b": health(), "/c": health()}
    return site


def shortest_gap(site):
    return min(b.time - a.time for a, b in pairwise(site.hits))


@pytest.mark.parametrize(
    ("settings", "least"),
    [
        ({"DOWNLOAD_DELAY": 0.3}, 0.29),
        # Scrapy counts these from when it sends a request, not from when the site gets it.
        ({"DOWNLOAD_SLOTS": {"127.0.0.1": {"delay": 0.5, "jitter": 0}}}, 0.2),
        ({"AUTOTHROTTLE_ENABLED": True, "AUTOTHROTTLE_START_DELAY": 0.5, "DOWNLOAD_DELAY_JITTER": 0}, 0.2),
    ],
    ids=["delay", "slots", "autothrottle"],
)
def test_a_longer_delay_wins(project, site, settings, least):
    if "AUTOTHROTTLE_ENABLED" in settings:
        settings = settings | {"AUTOTHROTTLE_TARGET_CONCURRENCY": 1e-6, "AUTOTHROTTLE_MAX_DELAY": 0.5}
    project.set(**settings)
    assert warnings_in(project.crawl(site.url(), max_pages=4)) == []
    assert len(site.hits) == 5
    assert shortest_gap(site) >= least


@pytest.mark.parametrize("name", ["CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"])
def test_lower_concurrency_wins(project, site, name):
    site.pages = {path: Reply(page, delay=0.1) for path, page in site.pages.items()}
    project.set(**{name: 1})
    assert warnings_in(project.crawl(site.url())) == []
    assert all(b.time - a.time >= 0.1 for a, b in pairwise(site.hits) if a.path in site.pages)


def test_the_other_limits_and_an_honest_name_win(project, site):
    site.pages |= {"/b": health() + " " * 9000, "/c": Reply(status=500)}
    agent = "Skimhound (me@example.org)"
    limits = {"DOWNLOAD_MAXSIZE": 9000, "DEPTH_LIMIT": 1, "RETRY_TIMES": 0, "ROBOTSTXT_OBEY": True}
    project.set(USER_AGENT=agent, DEFAULT_REQUEST_HEADERS={"From": "me@example.org"}, **limits)
    assert warnings_in(project.crawl(site.url())) == []
    assert sorted(site.paths) == ["/", "/a", "/b", "/c"]
    assert "larger than 9,000" in results(project.db)["/b"]["error"]
    assert {(hit.headers["User-Agent"], hit.headers["From"]) for hit in site.hits} == {
        (agent, "me@example.org")
    }
    assert "None" not in run("why", site.url("/deep"), "--db", project.db).output
    project.set()
    project.crawl(site.url(), db=project.db)
    assert site.paths[4:] == ["/deep"]


def test_each_setting_that_loses_is_named_once(project, site):
    losers = {
        "USER_AGENT": "Mozilla/5.0",
        "DEFAULT_REQUEST_HEADERS": {"Authorization": "secret"},
        "ROBOTSTXT_OBEY": False,
        "DOWNLOAD_DELAY": 0.001,
        "CONCURRENT_REQUESTS": 500,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "DOWNLOAD_MAXSIZE": 0,
        "DOWNLOAD_SLOTS": {"127.0.0.1": {"concurrency": 20}},
        "DOWNLOAD_VERIFY_CERTIFICATES": False,
        "DOWNLOAD_BIND_ADDRESS": "127.0.0.1",
        "COOKIES_DEBUG": True,
        "TELNETCONSOLE_ENABLED": True,
        "JOBDIR": "job",
        "REDIRECT_ENABLED": False,
        "RETRY_HTTP_CODES": [404],
        "URLLENGTH_LIMIT": 10,
        "DOWNLOAD_HANDLERS": {"file": "scrapy.core.downloader.handlers.file.FileDownloadHandler"},
        "DOWNLOADER_MIDDLEWARES": {
            "scrapy.downloadermiddlewares.retry.RetryMiddleware": 90,
            "crawler.components.guard.AddressGuard": None,
        },
    }
    project.set(RETRY_MINE=1, **losers)
    log = project.crawl(site.url(), delay=0.01)
    assert sorted(re.search(r"WARNING: The setting (\w+)", line)[1] for line in warnings_in(log)) == sorted(
        losers
    )
    assert "secret" not in log + str(site.hits)
    assert "listening" not in log
    assert not (project.folder / "job").exists()


def test_an_add_ons_settings_count_too(project, site):
    project.write(
        "mine/addon.py",
        "class Addon:\n    def update_settings(self, settings):\n"
        "        settings.set('USER_AGENT', 'Mozilla/5.0', 'addon')\n",
    )
    project.set(ADDONS={"mine.addon.Addon": 100})
    (warning,) = warnings_in(project.crawl(site.url(), max_pages=1))
    assert "USER_AGENT" in warning


@pytest.mark.parametrize(
    "more", [(), ("--workers", 2), ("-s", "LOG_LEVEL=WARNING")], ids=["", "workers", "log"]
)
def test_the_command_names_a_setting_once(project, site, more):
    log = project.skimhound(site.url(), "--delay", 0.5 * ("--workers" in more), *more, ROBOTSTXT_OBEY=0)
    (warning,) = warnings_in(log)
    assert "ROBOTSTXT_OBEY" in warning


def test_the_command_says_what_its_workers_do_not_share(project, site):
    log = project.skimhound(site.url(), "--workers", 2, AUTOTHROTTLE_ENABLED=1, AUTOTHROTTLE_START_DELAY=0)
    (warning,) = warnings_in(log)
    assert "AUTOTHROTTLE_ENABLED holds for each worker" in warning


def test_a_setting_switches_on_only_its_own_component(project, site):
    def middlewares(**settings):
        log = project.skimhound(site.url(), "--max-pages", 1, LOG_LEVEL="INFO", **settings)
        return set(re.findall(r"'(?:scrapy\.\w+middlewares|crawler\.components)\.\w+\.(\w+)'", log))

    usual = middlewares()
    assert {"AddressGuard", "UserAgentMiddleware"} <= usual
    assert not {"DownloaderStats", "HttpAuthMiddleware", "RetryMiddleware"} & usual
    assert middlewares(RETRY_TIMES=1, USER_AGENT="Mine") == usual
    assert middlewares(DOWNLOADER_STATS=1) == usual | {"DownloaderStats"}


@pytest.mark.parametrize(
    "settings",
    [
        {"DOWNLOAD_DELAY": "slow"},
        {"DOWNLOAD_SLOTS": {"a.test": 3}},
        {"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_a_bad_setting_is_refused_in_one_line(project, site, settings):
    project.set(**settings)
    assert next(iter(settings)) in project.crawl(site.url(), status=2).splitlines()[-1]
    assert (site.hits, project.db.exists()) == ([], False)


@pytest.mark.skipif(sys.platform == "win32", reason="It sends SIGINT.")
def test_ctrl_c_waits_for_no_delay_of_scrapys(project, site):
    asked = threading.Event()
    site.pages["/robots.txt"] = lambda _: asked.set() or ""
    # With its jitter, 40 to 120 s. Scrapy counts a slot's first delay from when the machine booted.
    project.set(DOWNLOAD_SLOTS={"127.0.0.1": {"delay": 80}})
    with project.start(*project.command(site.url())) as process:
        try:
            assert asked.wait(180)
            time.sleep(0.5)  # The seed is then most likely in the slot's queue.
            process.send_signal(signal.SIGINT)
            _, log = process.communicate(timeout=30)
        finally:
            process.kill()
    assert "stopped (interrupted)" in log
    assert site.paths == []
