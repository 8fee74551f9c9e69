"""A command does not wait for libraries that it does not use."""

import subprocess
import sys

from tests.support.commands import DEMO_SITE
from tests.support.crawling import crawl, health
from tests.support.site import Site

HEAVY = {
    "scrapy",
    "twisted",
    "sklearn",
    "scipy",
    "aiohttp",
    "openpyxl",
    "distributed",
    "playwright",
    "psycopg",
}


def packages_loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "skimhound", *map(str, arguments)]
    imports = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports.splitlines()}
    assert "click" in loaded
    return loaded


def test_help():
    assert packages_loaded_by("--help") & {*HEAVY, "numpy", "selectolax", "sqlalchemy"} == set()


def test_results(tmp_path):
    with Site({"/": health()}) as site:
        crawl(tmp_path / "a.db", site.url())
    assert packages_loaded_by("results", "--db", tmp_path / "a.db") & {*HEAVY, "alembic", "numpy"} == set()


def test_classifying_one_file():
    unused = {
        *HEAVY,
        "sqlalchemy",
        "alembic",
        "asyncio",
        "multiprocessing",
        "tldextract",
        "warcio",
    }
    assert packages_loaded_by("classify", DEMO_SITE / "kitchen" / "risotto.html") & unused == set()
