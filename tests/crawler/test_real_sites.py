"""Whole crawls of real pages, served on loopback."""

import json
import lzma
from pathlib import Path

import pytest

from tests.support.crawling import crawl, query, scrapy_crawl

POSTGRESQL_MANUALS = sorted(Path("/usr/share/doc").glob("postgresql-doc-*/html"))


def test_a_focused_crawl_of_the_wiki(db, site, corpora):
    with lzma.open(corpora / "wiki.jsonl.xz", "rt", encoding="utf-8") as lines:
        site.pages = {row["url"][row["url"].index("/wiki/") :]: row["html"] for row in map(json.loads, lines)}
    given = f"seeds={site.url('/wiki/Malaria')}", "topic=Health", "max_pages=300", "delay=0", f"db={db}"
    given += ("keep_going=true",)
    assert scrapy_crawl(*(f"-a{pair}" for pair in given)).returncode == 0
    rows = {row["url"]: row for row in query(db, "SELECT * FROM results")}
    assert len(rows) == len(site.paths) == 300
    parents = [rows[row["parent_url"]] for row in rows.values() if row["depth"] and not row["is_probe"]]
    assert len(parents) > 200
    assert all(parent["on_topic"] or parent["depth"] == 0 for parent in parents)


@pytest.mark.usefixtures("corpora")
@pytest.mark.skipif(not POSTGRESQL_MANUALS, reason="install Debian's postgresql-doc to run this check")
def test_the_postgresql_manual_is_crawled_to_its_end(db, site):
    site.pages = {f"/{path.name}": path.read_bytes() for path in POSTGRESQL_MANUALS[-1].glob("*.html")}
    summary = crawl(db, site.url("/index.html"), topic=(), follow="all", max_pages=5000)
    assert summary.stop_reason == "finished"
    assert len(site.paths) == len(set(site.paths)) == summary.pages
    assert set(site.pages) <= set(site.paths)
