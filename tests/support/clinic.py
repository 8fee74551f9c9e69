"""The site of the crawls that a release left half done. Behind a proxy, its address never changes."""

import random

from tests.support.crawling import HEALTH, gallery
from tests.support.site import Reply, html, redirect

HOST = "clinic.test"
ORIGIN = f"http://{HOST}"
ARTICLES = [f"/article/{name}" for name in ("fever", "asthma", "diabetes", "cancer", "surgery", "vaccines")]


def clinic_pages(edition=1):
    """In the second edition each text has changed, and one page is gone."""

    def article(path, *links):
        words = HEALTH.split()[:60]
        random.Random(f"{path} {edition}").shuffle(words)
        return html(f"Treating disease, edition {edition}", f"{HEALTH}{' '.join(words)}.", links)

    def sitemap(root, entry, *paths):
        entries = "".join(f"<{entry}><loc>{ORIGIN}{path}</loc></{entry}>" for path in paths)
        return Reply(f"<{root}>{entries}</{root}>", content_type="application/xml")

    others = ["/both", "/new", "/moved", "/photo/a", "/photo/b", "/listed/a", "/listed/b"]
    pages = {path: article(path) for path in ARTICLES + others} | {
        # `/both` is a page, and is also named as a sitemap.
        "/robots.txt": Reply(
            f"Sitemap: {ORIGIN}/maps.xml\nSitemap: {ORIGIN}/both", content_type="text/plain"
        ),
        "/maps.xml": sitemap("sitemapindex", "sitemap", "/old-map.xml", "/second-map.xml"),
        "/old-map.xml": redirect("/first-map.xml"),
        "/first-map.xml": sitemap("urlset", "url", "/listed/a"),
        "/second-map.xml": sitemap("urlset", "url", "/listed/b"),
        "/": article(
            "/", *((path, "disease") for path in ("/both", "/old", "/moving", "/gallery", "/a.pdf"))
        ),
        "/old": redirect("/new"),
        "/moving": redirect("/moved"),
        "/moved": article("/moved", ARTICLES[-1]),
        "/new": article("/new", *ARTICLES[:-1]),
        "/gallery": gallery("/photo/a", "/photo/b"),
    }
    if edition > 1:
        del pages["/both"]
    return pages
