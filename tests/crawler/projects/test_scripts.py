"""Items, stats, and the ways to start the spider from a script."""

import json

import pytest

from tests.support.crawling import health, results

PIPELINE = """
import json

class Watch:
    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.stats = crawler.stats
        return pipeline

    def process_item(self, item):
        assert type(item) is dict
        return item | {name: self.stats.get_value(f"skimhound/{name}") for name in ("pages", "finds")}
"""
IMPORTS = """
import asyncio, os, sys
from scrapy.crawler import AsyncCrawlerProcess, AsyncCrawlerRunner, CrawlerProcess
from scrapy.settings import Settings
from scrapy.utils.project import get_project_settings

def by_project():
    os.environ["SCRAPY_SETTINGS_MODULE"] = "crawler.settings"
    return get_project_settings()

def by_module():
    settings = Settings()
    settings.setmodule("crawler.settings")
    return settings

def options(db):
    return {"seeds": sys.argv[1], "topic": "Health", "delay": 0, "db": db}

def run(kind, settings, db="last.db"):
    settings.set("JOBDIR", "job")
    process = kind(settings)
    process.crawl("focused", **options(db))
    process.start()

async def run_in_loop(settings):
    settings.set("JOBDIR", "job")
    await AsyncCrawlerRunner(settings).crawl("focused", **options("last.db"))
"""


@pytest.fixture
def site(site):
    site.pages = {"/": health("/a"), "/a": health("/missing")}
    return site


def test_items_have_the_text_and_stats_are_live(project, site):
    project.write("mine/pipelines.py", PIPELINE)
    project.set(ITEM_PIPELINES={"mine.pipelines.Watch": 1})
    log = project.crawl(site.url(), "-O", "items.jsonl", delay=0.2)
    items = list(map(json.loads, (project.folder / "items.jsonl").read_text(encoding="utf-8").splitlines()))
    assert [(item["pages"], item["finds"]) for item in items] == [(1, 1), (2, 2), (3, 2)]
    assert ["Doctors treat" in item["text"] for item in items[:2]] == [True, True]
    assert items[2]["text"] is None
    assert "'skimhound/stop_reason': 'finished'" in log


def test_the_command_writes_a_feed(project, site):
    project.skimhound(site.url(), FEEDS={"items.json": {"format": "json"}})
    assert len(json.loads((project.folder / "items.json").read_text(encoding="utf-8"))) == 3


@pytest.mark.parametrize(
    "calls",
    [
        ["run(CrawlerProcess, by_project())"],
        ["run(CrawlerProcess, by_module())"],
        ["run(CrawlerProcess, get_project_settings())"],
        ["run(AsyncCrawlerProcess, by_project(), 'first.db')", "run(AsyncCrawlerProcess, by_module())"],
        ["asyncio.run(run_in_loop(by_module()))"],
    ],
    ids=["project", "module", "own project", "async twice", "runner"],
)
def test_scrapys_usual_scripts_work(project, site, calls):
    project.write("script.py", IMPORTS + "\n".join(calls))
    assert project.python("script.py", site.url()).count("The setting JOBDIR is ignored") == len(calls)
    assert sorted(results(project.folder / "last.db")) == ["/", "/a", "/missing"]
