"""A user's own `classifier.py`, `storage.py` or Scrapy project `crawler`."""

import os
import subprocess
import sys

import pytest

from tests.support.commands import DEMO_SITE, PROJECT, json_lines
from tests.support.crawling import health, sport
from tests.support.site import Site

SPIDER = """import scrapy

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
        yield scrapy.Request(self.seed)

    def parse(self, response):
        yield {"url": response.url, "on_topic": response.meta["skimhound_on_topic"]}
        yield from response.follow_all(css="a")
"""


def python(folder, *arguments, path=(PROJECT,)):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=120
    )


@pytest.mark.parametrize(
    ("own", "code"),
    [
        ("classifier.py", "import skimhound; skimhound.load_model()"),
        ("classifier.py", "from skimhound import InputError"),
        ("storage.py", "import skimhound; skimhound.Topic(about='birds')"),
        ("storage/__init__.py", "import skimhound.scrapy"),
        ("crawler.py", "from skimhound import crawl"),
    ],
)
def test_the_clash_and_its_cure_are_named(tmp_path, own, code):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).write_text("print('It was run.')")
    done = python(tmp_path, "-c", code)
    name = own.removesuffix("/__init__.py")
    assert done.stdout == ""
    assert f"{name} hides the package" in (last := done.stderr.splitlines()[-1])
    assert last.startswith("ImportError") and f"Rename it, as to my_{name}" in last


def test_a_script_called_crawler_can_still_classify(tmp_path):
    (tmp_path / "storage").mkdir()  # A folder of data is no package.
    (tmp_path / "crawler.py").write_text(
        f"import skimhound; print(skimhound.load_model().classify({health()!r}).category)"
    )
    assert python(tmp_path, "crawler.py").stdout == "Health\n"


def test_the_command_works_among_them(tmp_path):
    for name in ("classifier", "storage", "crawler"):
        (tmp_path / f"{name}.py").touch()
    done = python(tmp_path, "-m", "skimhound", "classify", DEMO_SITE / "kitchen" / "risotto.html")
    assert "Food & Dining" in done.stdout, done.stderr


def test_a_scrapy_project_called_crawler(tmp_path):
    (tmp_path / "crawler" / "spiders").mkdir(parents=True)
    with Site({"/": health("/sport"), "/sport": sport("/behind"), "/example": health()}) as site:
        files = {
            "scrapy.cfg": "[settings]\ndefault = crawler.settings\n",
            "crawler/__init__.py": "",
            "crawler/spiders/__init__.py": SPIDER,
            "crawler/settings.py": f"""SPIDER_MODULES = ["crawler.spiders"]
SPIDER_MIDDLEWARES = {{"skimhound.scrapy.TopicMiddleware": 550}}
SKIMHOUND_LIKE = {site.url("/example")!r}
COOKIES_ENABLED = TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
""",
        }
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        # With -P the current folder is not on the path, as with the `scrapy` command.
        hidden = python(tmp_path, "-P", "-m", "scrapy", "list")
        (line,) = hidden.stderr.splitlines()
        assert hidden.returncode == 1
        assert "hides your project" in line and "python -m scrapy" in line
        arguments = "crawl", "own", "-a", f"seed={site.url()}", "-O", "items.jsonl"
        done = python(tmp_path, "-m", "scrapy", *arguments, path=(tmp_path, PROJECT))
    items = json_lines((tmp_path / "items.jsonl").read_text())
    assert items == [{"url": site.url(), "on_topic": True}, {"url": site.url("/sport"), "on_topic": False}], (
        done.stderr
    )
