"""`TopicMiddleware` in a real spider of the user's own."""

import json

import pytest
from scrapy import FormRequest, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider
from scrapy.utils.test import get_crawler

import skimhound
from skimhound.scrapy import TopicMiddleware
from tests.support.crawling import health, sport
from tests.support.handbook import chapter, handbook
from tests.support.site import Reply, Site, redirect

QUIET = {
    "TWISTED_REACTOR_ENABLED": False,
    "LOG_INSTALL_ROOT_HANDLER": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "COOKIES_ENABLED": False,
    "RETRY_ENABLED": False,
    "CONCURRENT_REQUESTS": 1,
}
FOCUSED = {"SPIDER_MIDDLEWARES": {"skimhound.scrapy.TopicMiddleware": 550}}


class WholeSite(CrawlSpider):
    name = "whole-site"
    rules = (Rule(LinkExtractor(), callback="note", follow=True),)

    def note(self, response):
        self.seen["/" + response.url.split("/", 3)[3]] = response.meta


def run(spider, settings, **arguments):
    """Gives the meta of each response by its path, and our stats."""
    process, seen = AsyncCrawlerProcess(QUIET | settings), {}
    crawler = process.create_crawler(spider)
    process.crawl(crawler, seen=seen, **arguments)
    process.start(install_signal_handlers=False)
    stats = crawler.stats.get_stats()
    assert stats["finish_reason"] in ("finished", "closespider_pagecount")
    assert not [name for name in stats if name.startswith("spider_exceptions")]
    return seen, {
        name.removeprefix("skimhound/"): n for name, n in stats.items() if name.startswith("skimhound/")
    }


def clinic():
    links = ("/sport", "Football league results"), ("/a", "Treating disease"), ("/data", "Figures")
    return {
        "/old": redirect("/"),
        "/": sport(*links),
        "/a": health("/b"),
        "/b": health(),
        "/sport": sport("/behind"),
        "/behind": sport("/far"),
        "/data": Reply("{}", content_type="application/json"),
    }


def test_links_are_ranked_and_those_of_off_topic_pages_dropped():
    with Site(clinic()) as site:
        seen, stats = run(WholeSite, FOCUSED | {"SKIMHOUND_TOPIC": "Health"}, start_urls=[site.url("/old")])
    assert site.paths[:3] == ["/old", "/", "/a"]
    assert set(seen) == {"/a", "/b", "/sport", "/data"}
    assert (seen["/a"]["skimhound_verdict"].category, seen["/a"]["skimhound_on_topic"]) == ("Health", True)
    assert seen["/a"]["skimhound_page"].markdown.startswith("# Treating disease")
    assert seen["/sport"]["skimhound_relevance"] < 0.5 < seen["/a"]["skimhound_relevance"]
    assert seen["/data"]["skimhound_relevance"] is None
    assert "not an HTML page" in seen["/data"]["skimhound_verdict"].reason
    assert stats == {
        "responses/on_topic": 2,
        "responses/off_topic": 2,
        "responses/not_read": 1,
        "requests/ranked": 4,
        "requests/dropped": 1,
    }


def test_a_tunnel_and_a_whole_topic():
    settings = {"SKIMHOUND_TOPIC": skimhound.Topic(like=health()), "SKIMHOUND_TUNNEL": "1"}
    with Site(clinic()) as site:
        run(WholeSite, FOCUSED | settings, start_urls=[site.url()])
    assert ("/behind" in site.paths, "/far" in site.paths) == (True, False)


def test_it_raises_the_harvest():
    wanted, harvests = set(chapter("Replication")), []
    for settings in ({}, FOCUSED | {"SKIMHOUND_ABOUT": "replication, standby servers"}):
        with Site(handbook()) as site:
            run(WholeSite, settings | {"CLOSESPIDER_PAGECOUNT": 20}, start_urls=[site.url()])
        harvests.append(len(wanted.intersection(site.paths)))
    assert harvests[1] >= max(2 * harvests[0], 8)


def test_what_is_no_link_passes_and_a_copied_meta_does_no_harm():
    class Own(Spider):
        name = "own"

        async def parse(self, response):
            self.seen[response.url] = response.meta
            if response.url.endswith("/"):
                yield response.follow("/data", meta=response.meta)
            elif response.url.endswith("/data"):
                yield response.follow(response.json()["next"], meta=response.meta)
            elif response.url.endswith("/sport"):
                yield {"an": "item"}
                yield response.follow("/dropped", meta=response.meta)
                yield response.follow("/kept", meta={"skimhound_follow": True})
                yield FormRequest(response.urljoin("/form"), formdata={"a": "b"})

    data = Reply(json.dumps({"next": "/sport"}), content_type="text/html")
    with Site({"/": sport(), "/data": data, "/sport": sport()}) as site:
        _, stats = run(Own, FOCUSED | {"SKIMHOUND_TOPIC": "Health"}, start_urls=[site.url()])
    assert site.paths == ["/", "/data", "/sport", "/kept"]
    assert (stats["requests/exempt"], stats["requests/dropped"]) == (2, 1)


def test_a_sitemap_spider_reaches_its_pages():
    class Mapped(SitemapSpider):
        name = "mapped"

        def parse(self, response):
            self.seen[response.url] = response.meta["skimhound_on_topic"]

    def xml(root, entry, url):
        body = f"<?xml version='1.0'?><{root}><{entry}><loc>{url}</loc></{entry}></{root}>"
        return Reply(body, content_type="application/xml")

    with Site({"/1": health()}) as site:
        site.pages["/index.xml"] = xml("sitemapindex", "sitemap", site.url("/part.xml"))
        site.pages["/part.xml"] = xml("urlset", "url", site.url("/1"))
        seen, _ = run(Mapped, FOCUSED | {"SKIMHOUND_ABOUT": "disease"}, sitemap_urls=[site.url("/index.xml")])
    assert seen == {site.url("/1"): True}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "needs a topic"),
        ({"SKIMHOUND_TOPIC": "Health, Soup"}, "Unknown category 'Soup'"),
        ({"SKIMHOUND_ABOUT": "birds", "SKIMHOUND_MIN_RELEVANCE": 50}, "at most 1"),
    ],
)
def test_a_wrong_setting(settings, cause):
    with pytest.raises(skimhound.InputError, match=cause):
        TopicMiddleware.from_crawler(get_crawler(settings_dict=QUIET | settings))
