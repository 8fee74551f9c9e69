"""Small sites and short cuts for tests that run the real spider."""

import itertools
import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

from crawler.components.handler import DownloadHandler
from crawler.options import CrawlOptions
from crawler.spiders.launch import run_crawl
from storage.locations import is_url
from tests.support import postgresql
from tests.support.commands import PROJECT
from tests.support.ports import reserved_port
from tests.support.site import html

HEALTH = (
    "Doctors treat the disease with medicine, and patients recover in hospital. Symptoms of the infection "
    "include fever, pain and fatigue. A vaccine protects the immune system, and blood tests confirm the "
    "diagnosis. Nurses explain each dose, the side effects of the drug and the risks of surgery. Therapy "
    "helps chronic illness such as diabetes, asthma and heart disease, and clinics screen for cancer. "
) * 4
SPORT = (
    "The team won the football match after the striker scored two goals in the second half. The coach "
    "praised his players, and fans filled the stadium for the championship final. The league season ends "
    "with a playoff tournament, where the referee sent off a defender and the goalkeeper saved a penalty. "
    "Basketball, tennis and cricket athletes train for the cup, and the club signed a new midfielder. "
) * 4


_PAGE_NUMBERS = itertools.count()


def distinct(text):
    """The text and a sentence of its own, so that its page is no copy of another."""
    words = text.lower().replace(".", "").replace(",", "").split()[:30]
    random.Random(next(_PAGE_NUMBERS)).shuffle(words)
    return f"{text}{' '.join(words)}."


def health(*links, menu=()):
    return html("Treating disease", distinct(HEALTH), links, menu)


def sport(*links, menu=()):
    return html("Football results", distinct(SPORT), links, menu)


def gallery(*paths):
    """A page of image links alone."""
    return "<body>" + "".join(f'<a href="{path}"><img src="/{n}.png"></a>' for n, path in enumerate(paths))


def crawl(db, *seeds, settings=None, **options):
    """Crawl in this process: for Health and at full speed, unless told otherwise."""
    options = {"topic": ("Health",), "delay": 0} | options
    return run_crawl(CrawlOptions(seeds=seeds, db=str(db), **options), settings)


def query(db, sql, *parameters):
    if is_url(str(db)):
        return postgresql.query(db, sql, *parameters)
    with closing(sqlite3.connect(db)) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql, parameters)]


def results(db):
    """The rows of `results`, by the path of their URL."""
    return {"/" + row["url"].split("/", 3)[3]: row for row in query(db, "SELECT * FROM results")}


def scrapy_crawl(*arguments, cwd=PROJECT, **environment):
    command = [sys.executable, "-m", "scrapy", "crawl", "focused", *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, encoding="utf-8", timeout=120
    )


def closed_url():
    """A loopback URL at which nothing listens."""
    return f"http://127.0.0.1:{reserved_port()}/"


def be_patient(monkeypatch, except_for=()):
    """DOWNLOAD_TIMEOUT holds only for `except_for`, however busy the machine. Gives the requests for it."""
    download, requests = DownloadHandler.download_request, []

    async def patiently(handler, request):
        if request.url.endswith(except_for):
            requests.append(request.url)
        else:
            request.meta["download_timeout"] = 120
        return await download(handler, request)

    monkeypatch.setattr(DownloadHandler, "download_request", patiently)
    return requests
