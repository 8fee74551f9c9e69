import subprocess
import sys

from tests.support.commands import PROJECT
from tests.support.crawling import crawl, health, results
from tests.support.gate import Gate

EXIT_AT_THIRD_PAGE = """
import sys
from crawler.options import CrawlOptions
from crawler.spiders.launch import run_crawl

options = CrawlOptions(seeds=(sys.argv[1],), db=sys.argv[2], topic=("Health",), delay=0)
run_crawl(options, on_progress=lambda progress: progress.pages >= 2 and sys.exit(1))
"""


def test_requests_in_flight_when_the_process_exits_are_made_again(site, db):
    """A closed pipe makes the progress line exit like this."""
    with Gate() as gate:
        site.pages = {"/": health("/quick", "/slow", "/slower"), "/quick": health()}
        site.pages |= {path: gate.before(health()) for path in ("/slow", "/slower")}
        command = [sys.executable, "-c", EXIT_AT_THIRD_PAGE, site.url("/"), db]
        subprocess.run(command, cwd=PROJECT, capture_output=True)
    assert len(results(db)) == 2
    crawl(db, site.url("/"))
    assert [row["status"] for row in results(db).values()] == [200] * 4
