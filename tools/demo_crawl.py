"""Crawls the demo site from its files. Its address never changes, so a stored crawl can be resumed."""

import time
from pathlib import Path
from typing import Any

import skimhound
from crawler.messages import Arrival, Pace, Reply
from crawler.options import CrawlOptions
from crawler.run import Run

DEMO_SITE = Path(skimhound.__file__).with_name("demo_site")
ORIGIN = "http://demo.test"


def crawl_demo(db: str, name: str, **options: Any) -> list[str]:
    """Gives the URLs of the pages that were asked for."""
    run, asked = Run(CrawlOptions(db=db, name=name, delay=0, **options), Pace(concurrency=1)), []
    try:
        while not run.engine.is_over:
            for task in run.engine.next_tasks():
                asked += [] if task.robots_of else [task.url]
                run.engine.receive([Arrival(task, _reply(task.url), time.time())])
    finally:
        run.finish()
    if run.failure:
        raise run.failure
    return asked


def _reply(url: str) -> Reply:
    file = DEMO_SITE / url.removeprefix(f"{ORIGIN}/")
    if not file.is_file():
        return Reply(404)
    return Reply(200, {"content-type": "text/html", "etag": '"1"'}, file.read_bytes())
