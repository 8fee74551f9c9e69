import asyncio
import time
from dataclasses import replace

import pytest

from classifier.model_file import load_model
from classifier.page import Link, Page, Summary
from classifier.verdict import MAX_PROBES, Verdict
from crawler.web.addresses import AddressPolicy
from crawler.web.fetcher import Fetcher
from crawler.web.probing import PROBING_SECONDS, classify_with_probes, probe
from tests.support.health_site import health_pages
from tests.support.site import Reply, Site, html, redirect


@pytest.fixture
def site():
    with Site({f"/{n}": html(f"Page {n}", links=["/deeper"]) for n in range(9)}) as running:
        yield running


def probed(site, links, known=(), **page_fields):
    """The title of each summary, by path."""
    wanted = tuple(Link(site.url(link)) if isinstance(link, str) else link for link in links)
    page = replace(Page(site.url()), **page_fields)

    async def run():
        async with Fetcher(delay=0, timeout=600, policy=AddressPolicy([site.url()])) as fetcher:
            return await probe(page, Verdict(page.url, wanted_links=wanted), fetcher, known)

    return {summary.url.removeprefix(site.origin): summary.title for summary in asyncio.run(run())}


def test_only_the_best_links_are_fetched_and_only_one_hop(site):
    assert probed(site, [f"/{n}" for n in range(9)]) == {f"/{n}": f"Page {n}" for n in range(MAX_PROBES)}
    assert len(site.paths) == MAX_PROBES


def test_links_that_may_not_be_followed_do_not_use_up_the_probes(site):
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /private"
    with Site() as other:
        unfit = ["/private", "/photo.jpg", "/", Link(site.url("/8"), nofollow=True), Link(other.url())]
        assert len(probed(site, unfit + [f"/{n}" for n in range(5)])) == 5
        assert other.hits == []
    assert sorted(site.paths) == ["/0", "/1", "/2", "/3", "/4"]


def test_a_known_summary_costs_no_request(site):
    assert probed(site, ["/0", "/1"], [Summary(site.url("/0"), "Kept")]) == {"/0": "Kept", "/1": "Page 1"}
    assert site.paths == ["/1"]


def test_a_redirect_keeps_the_links_url_and_must_stay_on_the_site(site):
    with Site() as other:
        site.pages |= {"/moved": redirect("/0"), "/away": redirect(other.url())}
        assert probed(site, ["/moved", "/away", "/missing"]) == {"/moved": "Page 0"}
        assert other.hits == []


@pytest.mark.parametrize("fields", [{"nofollow": True}, {"url": "file:///saved.html"}])
def test_some_pages_are_never_probed(site, fields):
    assert probed(site, ["/0"], **fields) == {}
    assert site.hits == []


def test_what_arrived_before_the_deadline_is_kept(site, monkeypatch):
    fetch_link = Fetcher.fetch_link

    async def then_time_is_up(*arguments):
        page = await fetch_link(*arguments)
        monkeypatch.setattr(asyncio.get_running_loop(), "time", lambda: time.monotonic() + PROBING_SECONDS)
        return page

    monkeypatch.setattr(Fetcher, "fetch_link", then_time_is_up)
    site.pages["/slow"] = Reply(html("Slow"), delay=60)
    assert probed(site, ["/slow", "/0"]) == {"/0": "Page 0"}


def test_only_a_thin_page_costs_probes():
    async def verdict_on(url):
        async with Fetcher(delay=0) as fetcher:
            _, verdict, _ = await classify_with_probes(load_model(), await fetcher.fetch_page(url), fetcher)
        return verdict.category, verdict.method

    with Site(health_pages()) as site:
        site.pages["/article"] += '<a href="/p/0">More</a>'
        assert asyncio.run(verdict_on(site.url("/article"))) == ("Health", "text")
        assert site.paths == ["/article"]
        assert asyncio.run(verdict_on(site.url("/gallery"))) == ("Health", "links")
