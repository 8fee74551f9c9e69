"""`skimhound.crawl`, and what it leaves alone in its caller."""

import asyncio
import inspect
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import psutil
import pytest

import skimhound
from skimhound import InputError, SkimhoundError
from skimhound.commands.crawl import crawl as command
from tests.support.commands import PROJECT
from tests.support.crawling import health, sport
from tests.support.gate import Gate
from tests.support.notebook import Kernel
from tests.support.site import Site
from tests.support.waiting import eventually

ENVIRONMENT = {"PYTHONPATH": str(PROJECT)}
STATE = """
import gc, logging, os, resource, signal, sys, threading, warnings

def state():
    loggers = [logging.root, logging.getLogger("scrapy"), logging.getLogger("skimhound")]
    return repr([
        [(logger.level, logger.handlers, logger.propagate) for logger in loggers],
        [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD)],
        gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), sys.getrecursionlimit(),
        resource.getrlimit(resource.RLIMIT_NOFILE), dict(os.environ), sys.path, sys.stderr,
        threading.active_count(), warnings.showwarning,
    ])
"""


def clinic(last=None):
    return {"/": health("/a", "/sport"), "/a": health("/b"), "/b": last or health(), "/sport": sport("/more")}


def start_script(folder, code):
    (folder / "script.py").write_text(code, "utf-8")
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    return subprocess.Popen(
        [sys.executable, "script.py"],
        cwd=folder,
        env=environment | ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def test_it_takes_every_option_of_the_command():
    options = {"model" if option.name == "model_path" else option.name for option in command.params}
    assert set(inspect.signature(skimhound.crawl).parameters) == options | {"progress"}


def test_a_script_is_left_as_it_was(tmp_path):
    with Site(clinic()) as site:
        script = f"""{STATE}
resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
before = state()
import skimhound
crawl = skimhound.crawl({site.url()!r}, topic="Health", delay=0)
crawl.mark(unwanted={site.url("/b")!r}), crawl.why({site.url()!r})
crawl.report(), crawl.results(markdown=True)
print(crawl.pages, state() == before, "scrapy" in sys.modules)
"""
        out, messages = start_script(tmp_path, script).communicate(timeout=120)
    assert out.split() == ["4", "True", "False"], messages
    assert "Finished: no links are left to follow.\n4 pages, 3 finds (Health)." in messages
    assert "skimhound results" not in messages


def test_two_at_once_from_a_thread_and_from_a_running_loop(tmp_path, capfd):
    async def in_a_loop():
        return skimhound.crawl([site.url()], about="football", **options)

    options = {"db": tmp_path / "a.db", "delay": 0, "progress": False}
    with Site(clinic()) as site, ThreadPoolExecutor(1) as thread:
        first = thread.submit(skimhound.crawl, site.url(), topic=["Health"], **options)
        second = asyncio.run(in_a_loop())
        assert first.result().finds == 3
    assert [row["url"] for row in second.results(finds=True)] == [site.url("/sport")]
    assert capfd.readouterr() == ("", "")


def test_arguments_as_a_script_has_them(tmp_path, monkeypatch, caplog):
    (tmp_path / "own_pipeline.py").write_text(
        "class Keep:\n    def process_item(self, item):\n"
        "        print(item['url'], file=open('items.txt', 'a'), flush=True)\n        return item\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    topic, seen = skimhound.Topic(like=skimhound.read(health()), unlike=sport()), []
    with Site(clinic()) as site:
        crawl = skimhound.crawl(
            site.url(),
            topic=topic,
            delay=0,
            max_pages=1e1,
            max_time=timedelta(minutes=5),
            header={"X-Team": "blue"},
            exclude="/b$",
            settings={"ITEM_PIPELINES": {"own_pipeline.Keep": 1}},
            progress=seen.append,
        )
        assert {hit.headers["X-Team"] for hit in site.hits if hit.path != "/robots.txt"} == {"blue"}
        assert sorted((tmp_path / "items.txt").read_text().split()) == sorted(map(site.url, site.paths))
        assert skimhound.crawl(site.url(), topic=topic, delay=0, progress=False).name == crawl.name
    assert site.paths.index("/b") == 3
    assert "had a login, which is never stored" in caplog.text
    assert (seen[0].pages, seen[-1].pages, seen[-1].finds, seen[-1].max_pages) == (0, 3, 2, 10)
    monkeypatch.chdir(PROJECT)
    assert crawl.topic == "like 1 page, unlike 1 page"


def test_the_progress_function_can_stop_it(tmp_path):
    def enough(progress):
        if progress.pages:
            raise StopIteration

    with Gate() as gate, Site(clinic(gate.before(health()))) as site, pytest.raises(StopIteration):
        skimhound.crawl(site.url(), topic="Health", db=tmp_path / "a.db", delay=0.2, progress=enough)
    assert skimhound.open_crawl(tmp_path / "a.db").stop_reason == "interrupted"


def test_it_stops_when_its_script_is_killed(tmp_path):
    with Gate() as gate, Site(clinic(gate.before(health()))) as site:
        code = f"import skimhound; skimhound.crawl({site.url()!r}, topic='Health', delay=0)"
        with start_script(tmp_path, code) as script:
            gate.wait_for(1)
            (child,) = psutil.Process(script.pid).children()
            script.send_signal(signal.SIGKILL)
            eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    assert skimhound.open_crawl(tmp_path / "skimhound.db").stop_reason == "interrupted"


def test_a_notebook_shows_progress_stops_it_and_resumes_it(tmp_path):
    def stop_once_it_waits(text):
        if "of 1,000 pages" in text and not stops:
            gate.wait_for(1)
            stops.append(kernel.interrupt())

    stops = []
    with (
        Gate() as gate,
        Site(clinic(gate.before(health()))) as site,
        Kernel(tmp_path, environment=os.environ | ENVIRONMENT) as kernel,
    ):
        call = f"crawl = skimhound.crawl({site.url()!r}, topic='Health', delay=0)"
        stopped = kernel.run(f"import skimhound; {call}", stop_once_it_waits)
        assert stopped.error.startswith("KeyboardInterrupt")
        assert "\rInterrupted, with 1 link left." in stopped.stderr
        assert kernel.run("skimhound.open_crawl().stop_reason").value == "'interrupted'"
        gate.open()
        resumed = kernel.run(f"{call}; crawl.pages, crawl.stop_reason")
    assert resumed.value == "(4, 'finished')"
    assert "\x1b" not in stopped.stderr + resumed.stderr
    assert sorted(site.paths) == ["/", "/a", "/b", "/b", "/sport"]


def test_a_failure_is_raised_with_its_cause(tmp_path):
    with Site() as site, pytest.raises(SkimhoundError, match=r"No seed could be fetched.*HTTP 404"):
        skimhound.crawl(site.url(), db=tmp_path / "a.db", delay=0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"max_pages": "ten"}, "max_pages takes a whole number, not str"),
        ({"max_pages": 2.5}, "max_pages takes a whole number"),
        ({"max_pages": 0}, "must be 1 or more"),
        ({"delay": True}, "delay takes a number"),
        ({"render": "false"}, "render takes True or False"),
        ({"scope": "all"}, "scope must be one of"),
        ({"seeds": [None]}, "seeds takes a str or a path, not None"),
        ({"header": {"X-Key": None}}, "header takes a str, not None"),
        ({"about": 3}, "about takes a str"),
        ({"workers": 0}, "workers must be 1 or more"),
        ({"max_time": "soon"}, "max-time must be seconds"),
        ({"settings": {"ITEM_PIPELINES": {json.JSONDecoder: 1}}}, "by its import path"),
        ({"topic": "Soup"}, "Unknown category"),
    ],
)
def test_a_wrong_argument(tmp_path, arguments, cause):
    with pytest.raises(InputError, match=cause):
        skimhound.crawl(**{"seeds": "http://127.0.0.1:9/", "db": tmp_path / "a.db"} | arguments)
    assert list(tmp_path.iterdir()) == []
