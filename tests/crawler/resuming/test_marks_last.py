"""Marks that are given while a crawl runs, and that outlast a kill and a refresh."""

import subprocess
import sys

from tests.support.commands import run
from tests.support.crawling import crawl, health, results, sport
from tests.support.gate import Gate
from tests.support.site import Site
from tests.support.waiting import eventually


def test_marks_given_during_a_crawl_outlast_a_kill_and_a_refresh(db):
    def standing():
        return [(results(db)[path]["mark"], results(db)[path]["is_find"]) for path in ("/sport", "/flu")]

    with Gate() as gate, Site({"/sport": sport(), "/flu": health(), "/slow": gate.before(health())}) as site:
        site.pages["/"] = health("/sport", "/flu", "/slow")
        command = [
            sys.executable,
            "-m",
            "skimhound",
            "crawl",
            site.url(),
            "--topic",
            "Health",
            "--delay",
            "0",
        ]
        with subprocess.Popen([*command, "--db", str(db)], stderr=subprocess.DEVNULL) as process:
            try:
                gate.wait_for(1)
                eventually(
                    lambda: all(results(db).get(path, {}).get("method") for path in ("/sport", "/flu"))
                )
                marked = run(
                    "mark", "--db", db, "--wanted", site.url("/sport"), "--unwanted", site.url("/flu")
                )
                assert (marked.exit_code, process.poll()) == (0, None)
            finally:
                process.kill()
        gate.open()
        crawl(db, site.url())
        assert results(db)["/slow"]["status"] == 200
        assert standing() == [("wanted", 1), ("unwanted", 0)]

        before = results(db)
        site.pages.update({"/sport": sport(), "/flu": health()})
        crawl(db, site.url(), refresh=True)
        assert results(db)["/sport"]["changed_at"] > before["/sport"]["changed_at"]
        assert standing() == [("wanted", 1), ("unwanted", 0)]
