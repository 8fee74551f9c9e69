"""Each test runs in a folder with its own copy of one real crawl."""

import shutil

import pytest

from tests.support.answers import DB, site_pages
from tests.support.crawling import crawl
from tests.support.site import Site


@pytest.fixture(scope="package")
def crawled(tmp_path_factory):
    db = tmp_path_factory.mktemp("answers") / DB
    with Site(site_pages()) as site:
        crawl(db, site.url())
        yield site, db


@pytest.fixture(autouse=True)
def site(crawled, tmp_path, monkeypatch):
    shutil.copy(crawled[1], tmp_path)
    monkeypatch.chdir(tmp_path)
    crawled[0].hits.clear()
    return crawled[0]
