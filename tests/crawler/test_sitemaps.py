import gzip
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.formats import sitemaps as parsing
from classifier.formats.sitemaps import parse_sitemap
from classifier.urls import normalize_url
from crawler.policy import sitemaps as reader
from tests.support.commands import run
from tests.support.crawling import crawl, health, results
from tests.support.site import Reply, Site, redirect

HERE = "https://site.example/sitemap.xml"


def urlset(*urls, titles=None):
    title = "<news:news><news:title>{}</news:title></news:news>"
    entries = (f"<url><loc>{url}</loc>{title.format((titles or {}).get(url, ''))}</url>" for url in urls)
    return f'<?xml version="1.0"?><urlset xmlns="urn:sitemap">{"".join(entries)}</urlset>'


def index(*urls):
    return f"<sitemapindex>{''.join(f'<sitemap><loc>{url}</loc></sitemap>' for url in urls)}</sitemapindex>"


def test_listed_urls_are_ranked_and_meet_every_rule(db, site):
    dull = [f"/football-league-{letter}" for letter in "abcde"]
    good = ["/vaccine-disease-treatment", "/x7"]
    with Site() as other:
        listed = urlset(
            *dull, "/private/a", "/skip", other.url(), "/x7", titles={"/x7": "Cancer patients therapy"}
        )
        site.pages = {path: health() for path in ["/", *dull, *good]} | {
            "/robots.txt": f"User-agent: *\nDisallow: /private\nSitemap: {site.url('/index.xml')}",
            "/index.xml": index("/index.xml", "/a.gz", "/old", "/private/b", "/skip.xml", other.url("/c")),
            "/a.gz": Reply(gzip.compress(listed.encode()), content_type="application/gzip"),
            "/old": redirect("/b.txt"),
            "/b.txt": Reply(site.url(good[0]), content_type="text/plain"),
        }
        assert crawl(db, site.url(), name="n", exclude=("skip",)).pages == 1
        assert site.paths == ["/"]
        site.hits.clear()
        told = run("crawl", "--name", "n", "--db", db, "--sitemaps", "--max-pages", 3, "--delay", 0.05).stderr
        assert "Read 3 sitemaps, with 10 URLs." in told
        assert "/private/b: robots.txt forbids it." in told
        assert sorted(site.paths) == sorted(["/index.xml", "/a.gz", "/old", "/b.txt", *good])
        assert min(second.time - first.time for first, second in pairwise(site.hits)) >= 0.05
        assert set(results(db)) == {"/", *good}
        for path, fate in (("/x7", "a find"), (dull[0], "queued"), ("/skip", "--exclude")):
            answer = run("why", site.url(path), "--db", db).stdout
            assert f"The sitemap {site.url('/a.gz')} lists it." in answer
            assert fate in answer
        site.hits.clear()
        assert crawl(db, name="n", max_pages=50, sitemaps=False).new_pages == 0
        summary = crawl(db, name="n", sitemaps=True, delay=0)
        assert sorted(site.paths) == dull
        assert summary.held == {"robots": 1, "excluded": 1, "scope": 1}
        assert not other.hits


def test_the_default_sitemap_is_bounded_in_depth_number_and_urls(db, site, monkeypatch):
    monkeypatch.setattr(reader, "MAX_SITEMAPS_PER_SITE", 4)
    monkeypatch.setattr(reader, "MAX_URLS_PER_SITE", 2)
    site.pages = {path: health() for path in ("/", "/a", "/b", "/c")} | {
        "/sitemap.xml": index("/second"),
        "/second": index("/third", "/pages", "/fifth"),
        "/third": index("/deep"),
        "/pages": urlset("/a", "/b", "/c"),
    }
    summary = crawl(db, site.url(), topic=(), sitemaps=True)
    assert sorted(site.paths) == ["/", "/a", "/b", "/pages", "/second", "/sitemap.xml", "/third"]
    assert [url for url, _ in summary.sitemaps.problems] == [
        site.url(p) for p in ("/second", "/third", "/pages")
    ]


@pytest.mark.parametrize(
    ("body", "urls", "problem"),
    [
        (b"\xef\xbb\xbf\n" + urlset("/a?b=1&amp;c=2", "mailto:a@site.example").encode(), 1, None),
        (urlset("/a").encode("utf-16"), 1, None),
        (b"<urlset><url><image><loc>/a.png</loc></image></url></urlset>", 0, None),
        (urlset("/a", "/b").encode()[:-20], 1, "cut short"),
        (b'<!DOCTYPE u [<!ENTITY a "/a">]><urlset><url><loc>&a;</loc></url></urlset>', 1, None),
        (b'<?xml version="1.0" encoding="odd"?><urlset/>', 0, "cut short"),
        (b"<urlset>" + b"<a>" * 50, 0, "cut short"),
        (b"<!DOCTYPE html><p>Not found", 0, "not a sitemap"),
        (b"Not found", 0, "not a sitemap"),
        (b"\x1f\x8bnonsense", 0, "gzip"),
        (gzip.compress(b"https://site.example/a\nhttps://site.example/" + b"b" * 9999, mtime=0), 1, "larger"),
        (urlset("/a", "/b", "/c", "/d").encode(), 3, "more than 3"),
    ],
    ids=range(12),
)
def test_odd_and_oversized_sitemaps(body, urls, problem, monkeypatch):
    monkeypatch.setattr(parsing, "MAX_SITEMAP_BYTES", 1000)
    monkeypatch.setattr(parsing, "MAX_URLS_PER_SITEMAP", 3)
    sitemap = parse_sitemap(body, HERE)
    assert len(sitemap.titles) == urls
    assert problem in sitemap.problem if problem else sitemap.problem is None


@pytest.mark.parametrize(
    "fault", [b"&", b"<", b"\x0b", b"\xe9", b"&nbsp;", b"<![CDATA[", b"</url>", b"<loc>", b"]]>", b"<!--"]
)
@pytest.mark.parametrize("place", [b"/b", b"Bees"])
def test_one_bad_character_costs_at_most_its_entry(fault, place):
    body = urlset("/a", "/b", "/c?x=1&amp;y=2", titles={"/b": "Bees"}).encode().replace(place, place + fault)
    assert {"https://site.example/a", "https://site.example/c?x=1&y=2"} <= set(
        parse_sitemap(body, HERE).titles
    )


def test_a_bare_ampersand_costs_nothing():
    assert list(parse_sitemap(urlset("/a?b=1&copy=2").encode(), HERE).titles) == [
        "https://site.example/a?b=1&copy=2"
    ]


def test_a_gzip_file_of_several_members_is_read_to_its_end():
    body = urlset("/a", "/b", "/c").encode()
    sitemap = parse_sitemap(gzip.compress(body[:90]) + gzip.compress(body[90:]) + b"\n", HERE)
    assert (len(sitemap.titles), sitemap.problem) == (3, None)


@given(st.sampled_from([b"", b"\x1f\x8b", b"https://", b"<urlset><url><loc>"]), st.binary(), st.booleans())
def test_any_bytes_give_only_normalised_urls(start, middle, is_closed):
    sitemap = parse_sitemap(start + middle + b"</loc></url></urlset>" * is_closed, HERE)
    assert all(normalize_url(url) == url for url in sitemap.titles)
