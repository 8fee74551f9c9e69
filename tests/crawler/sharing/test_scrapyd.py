"""A real Scrapyd, set up as the manual says."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from storage.locations import without_password
from tests.support.commands import code_blocks
from tests.support.crawling import health, query, results
from tests.support.gate import ONE_PATIENT_REQUEST, Gate
from tests.support.ports import reserved_port
from tests.support.postgresql import PASSWORD, SECRET
from tests.support.waiting import eventually


@pytest.fixture
def scrapyd(tmp_path, postgresql_url):
    """Gives a function that calls its API."""
    pytest.importorskip("scrapyd")
    port = reserved_port()
    (settings,) = code_blocks("guides/many-machines.md", "ini")
    (tmp_path / "scrapy.cfg").write_text(settings, "utf-8")
    own = f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.1\nmax_proc = 2\n"
    (tmp_path / "scrapyd.conf").write_text(own, "utf-8")
    environment = os.environ | {"SKIMHOUND_DB": without_password(postgresql_url), "PGPASSWORD": PASSWORD}

    def call(name, /, **fields):
        data = urlencode(fields, doseq=True).encode() or None
        url = f"http://127.0.0.1:{port}/{name}.json"
        with build_opener(ProxyHandler({})).open(url, data, timeout=120) as reply:
            answer = json.load(reply)
        assert answer["status"] == "ok", answer
        return answer

    def is_up():
        assert process.poll() is None, (tmp_path / "scrapyd.log").read_text("utf-8")
        with suppress(OSError):
            return call("daemonstatus")

    command = [sys.executable, "-m", "scrapyd"]
    with (
        (tmp_path / "scrapyd.log").open("wb") as log,
        subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            eventually(is_up)
            yield call
        finally:
            process.terminate()


def test_two_jobs_share_one_crawl(scrapyd, postgresql_url, site, tmp_path):
    links = [f"/{n}" for n in range(40)]
    job = {"project": "skimhound", "spider": "focused", "setting": ONE_PATIENT_REQUEST}
    with Gate() as gate:
        site.pages = {"/": health(*links)} | {path: gate.before(health(*links)) for path in links}
        for _ in range(2):
            scrapyd(
                "schedule", **job, crawl="shared", seeds=site.url(), topic="Health", max_pages=30, delay=0
            )
        gate.wait_for(2)
    eventually(lambda: scrapyd("daemonstatus")["finished"] == 2)
    assert len(site.paths) == len(set(site.paths)) == len(results(postgresql_url)) == 30
    assert query(postgresql_url, "SELECT name, stop_reason FROM crawls") == [
        {"name": "shared", "stop_reason": "budget"}
    ]
    logs = [path.read_text("utf-8") for path in tmp_path.glob("logs/skimhound/focused/*.log")]
    assert ["Crawl shared stopped (budget)" in log for log in logs] == [True, True]
    assert (tmp_path / "scrapyd.log").read_text("utf-8").count("Process finished") == 2
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()
    ]
