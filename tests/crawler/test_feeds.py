"""Feeds and sitemaps as seeds, in files, in robots.txt and in a page's head."""

import gzip
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.corpora import data_folder
from classifier.errors import PageRefusedError
from classifier.formats.reading import read_page
from classifier.urls import normalize_url
from tests.crawler.test_sitemaps import index, urlset
from tests.support.commands import json_lines, run
from tests.support.crawling import crawl, health, query, results, sport
from tests.support.site import Reply, Site

WANTED = ["/n1", "/n2", "/n3"]
ENTRIES = dict.fromkeys(("/n4", "/n5", "/n6"), ("Notes", "The striker scored a goal in the football match."))
ENTRIES |= dict.fromkeys(WANTED, ("Notes", "<p>Doctors treat <b>patients</b> with a vaccine."))


def rss(entries=ENTRIES, origin="", version="2.0"):
    items = (
        f"<item><title>{title}</title><link>{origin}{path}</link>"
        f"<description>{escape(summary)}</description></item>"
        for path, (title, summary) in entries.items()
    )
    channel = f"<channel><title>News</title>{''.join(items)}</channel>"
    return f'<?xml version="1.0"?><rss version="{version}">{channel}</rss>'


def atom(entries=ENTRIES):
    items = (
        f'<entry><title>{title}</title><link href="{path}"/>'
        f'<summary type="html">{escape(summary)}</summary></entry>'
        for path, (title, summary) in entries.items()
    )
    return (
        f'<!-- A feed --><feed xmlns="http://www.w3.org/2005/Atom"><title>News</title>{"".join(items)}</feed>'
    )


def articles():
    return {path: health() if path in WANTED else sport() for path in ENTRIES}


def finds(db):
    return sorted(path for path, row in results(db).items() if row["is_find"])


def advertising(page, *feeds):
    links = "".join(f'<link rel="alternate" type="application/rss+xml" href="{feed}">' for feed in feeds)
    return page.replace("<body>", f"{links}<body>")


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (rss(), "application/rss+xml"),
        (rss(version="0.91"), "text/html"),
        (rss().replace("News", "News & more"), "text/xml"),
        (atom(), "application/atom+xml"),
        (atom().encode("utf-16"), "application/octet-stream"),
        (rss().replace(' version="2.0"', ""), "text/xml"),
        (f"<b>Warning</b>: {'no such key, ' * 99}{rss()}", "application/rss+xml"),
    ],
    ids=range(7),
)
def test_a_feed_is_a_seed_and_its_best_entries_come_first(db, site, body, content_type):
    site.pages = articles() | {"/feed": Reply(body, content_type=content_type)}
    crawl(db, site.url("/feed"), max_pages=4, documents="list")
    assert finds(db) == WANTED
    assert results(db)["/feed"]["kind"] == "listing" and not query(db, "SELECT * FROM documents")


@pytest.mark.parametrize("topic", [(), ("Health",)])
@pytest.mark.parametrize("seed", ["/map.xml", "/map.xml.gz", "/map.txt", "/index.xml"])
def test_a_sitemap_is_a_seed(db, site, seed, topic):
    site.pages = {path: health() for path in WANTED} | {
        "/map.xml": Reply(urlset(*WANTED), content_type="application/xml"),
        "/map.xml.gz": Reply(gzip.compress(urlset(*WANTED).encode()), content_type="application/gzip"),
        "/map.txt": Reply("\n".join(map(site.url, WANTED)), content_type="text/plain"),
        "/index.xml": Reply(index("/index.xml", "/map.xml.gz"), content_type="text/xml"),
    }
    crawl(db, site.url(seed), topic=topic)
    assert finds(db) == WANTED and len(site.paths) == len(set(site.paths))


def test_a_feed_on_another_host_brings_its_site_into_scope(db, site):
    site.pages = articles()
    with Site({"/feed": Reply(rss(origin=site.origin), content_type="text/xml")}) as feeds:
        crawl(db, feeds.url("/feed"), name="n", max_pages=2)
        crawl(db, name="n", max_pages=20)
    assert finds(db) == WANTED


def test_robots_txt_may_name_a_feed(db, site):
    site.pages = articles() | {"/": sport(), "/robots.txt": f"Sitemap: {site.url('/feed')}", "/feed": atom()}
    crawl(db, site.url(), sitemaps=True, max_pages=4)
    assert finds(db) == WANTED


def test_advertised_feeds_are_read_and_a_refresh_begins_with_them(db, site):
    site.pages = articles() | {
        "/": health("/a", "/off"),
        "/a": advertising(health(), "/feed", "/comments/feed"),
        "/off": advertising(sport(), "/sport-feed"),
        "/feed": Reply(rss(), content_type="application/rss+xml"),
    }
    crawl(db, site.url(), settings={"CONCURRENT_REQUESTS": "1"})
    assert finds(db) == ["/", "/a", *WANTED] and not {"/comments/feed", "/sport-feed"} & set(site.paths)
    site.pages["/feed"].body = rss({"/new": ENTRIES["/n1"]} | ENTRIES)
    site.pages["/new"] = health()
    site.hits.clear()
    crawl(db, site.url(), refresh=True, settings={"CONCURRENT_REQUESTS": "1"})
    assert site.paths[:3] == ["/", "/feed", "/new"]


@pytest.mark.parametrize("name", ["feed.rss", "sitemap.xml", "sitemap.xml.gz"])
def test_a_saved_one_is_a_list_of_urls(db, site, tmp_path, name):
    site.pages = articles()
    body = rss(origin=site.origin) if name == "feed.rss" else urlset(*map(site.url, ENTRIES))
    (tmp_path / name).write_bytes(
        gzip.compress(body.encode()) if name.endswith("gz") else body.encode("utf-8-sig")
    )
    crawl(db, seeds_file=str(tmp_path / name))
    assert finds(db) == WANTED
    rows = json_lines(run("classify", tmp_path / name, "--format", "jsonl", "--delay", 0).stdout)
    assert [row["url"] for row in rows] == list(map(site.url, ENTRIES))


def test_a_feed_is_read_in_the_encoding_that_it_declares():
    body = rss({"/a": ("Чайки", "")}).replace('"1.0"', '"1.0" encoding="koi8-r"').encode("koi8-r")
    assert read_page(body, "text/xml", "http://a.test/feed").links[0].anchor == "Чайки"


def test_a_feeds_links_are_neither_mangled_nor_halved():
    body = rss({"/a?b=1&copy=2": ("A", ""), "/12345": ("B", "")}).partition("345")[0].encode()
    assert [link.url for link in read_page(body, "text/xml", "http://a.test/feed").links] == [
        "http://a.test/a?b=1&copy=2"
    ]


@given(st.sampled_from([rss(), atom()]), st.integers(0, 600), st.binary(max_size=4))
def test_a_damaged_feed_gives_normalised_links_or_a_reason(feed, place, damage):
    body = feed.encode()
    try:
        page = read_page(body[:place] + damage + body[place + 1 :], "text/xml", "http://a.test/feed")
    except PageRefusedError as refusal:
        assert "feed" in str(refusal) or "not an HTML page" in str(refusal)
    else:
        assert all(normalize_url(str(link.url)) == link.url for link in page.links)


@pytest.mark.usefixtures("corpora")
def test_real_feeds_are_listings():
    files = (data_folder() / "samples" / "feeds").glob("*.xml")
    pages = {file.name: read_page(file.read_bytes(), "text/xml", "http://a.test/feed") for file in files}
    assert all(page.lists for page in pages.values())
    assert sum(bool(page.links and page.links[0].anchor) for page in pages.values()) >= len(pages) - 2 >= 12
