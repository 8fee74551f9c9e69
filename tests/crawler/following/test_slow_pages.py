"""A page that is slow to parse holds up nothing but its own links."""

import threading

import pytest

from classifier.formats.reading import read_page
from classifier.html.limits import may_be_slow
from crawler import analysis
from tests.support.crawling import crawl, health, results


@pytest.mark.parametrize("delay", [0, 0.05])
def test_its_host_is_crawled_on_while_a_page_is_parsed(db, site, monkeypatch, delay):
    is_parsing, has_gone_on, waits = threading.Event(), threading.Event(), []

    def parse(body, content_type, url, only_if_quick=False):
        if url.endswith("/slow") and not only_if_quick:
            is_parsing.set()
            waits.append(has_gone_on.wait(60))
        return read_page(body, content_type, url, only_if_quick=only_if_quick)

    def first(_):
        # With a delay the host takes one request at a time, and the slow page may come after this one.
        if not delay:
            is_parsing.wait(60)
        return health("/b")

    monkeypatch.setattr(analysis, "read_page", parse)
    slow = health("/behind") + "<br>" * 7000
    assert may_be_slow(slow.encode())
    site.pages = {
        "/slow": slow,
        "/a": first,
        "/b": health("/c"),
        "/c": lambda _: has_gone_on.set() or health(),
        "/behind": health(),
    }
    summary = crawl(db, site.url("/slow"), site.url("/a"), delay=delay)
    assert waits == [True]
    assert site.paths[2:] == ["/b", "/c", "/behind"]
    assert (summary.stop_reason, set(results(db))) == ("finished", set(site.pages))
