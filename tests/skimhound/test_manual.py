"""The manual covers the command line, and its examples run."""

import re
import subprocess
import sys

import click
import pytest

from skimhound.cli import COMMANDS, cli
from tests.support.commands import PROJECT, code_blocks, demo_pages, json_lines
from tests.support.site import Site

MANUAL = "\n".join(path.read_text("utf-8") for path in [PROJECT / "README.md", *PROJECT.glob("docs/**/*.md")])


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    command = cli.get_command(click.Context(cli), name)
    options = [option for option in command.params if isinstance(option, click.Option) and not option.hidden]
    assert command.help
    assert [option.name for option in options if not option.help] == []
    assert MANUAL.count(f"skimhound {name}"), "the manual never shows this command"
    assert [option.name for option in options if not any(flag in MANUAL for flag in option.opts)] == []


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_the_readme_links_every_page():
    readme = (PROJECT / "README.md").read_text("utf-8")
    assert [page.name for page in PROJECT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_classifier_in_a_spider_of_ones_own(tmp_path):
    (spider,) = code_blocks("classifying.md", "python")
    (tmp_path / "labelled.py").write_text(spider, "utf-8")
    with Site(demo_pages()) as site:
        arguments = ["labelled.py", "-a", f"seed={site.url()}", "-O", "verdicts.jsonl"]
        quiet = ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0", "-s", "COOKIES_ENABLED=0"]
        command = [sys.executable, "-m", "scrapy", "runspider", *arguments, *quiet]
        subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
    verdicts = json_lines((tmp_path / "verdicts.jsonl").read_text("utf-8"))
    categories = {verdict["url"]: verdict["category"] for verdict in verdicts}
    assert categories[site.url("/kitchen/risotto.html")] == "Food & Dining"
    assert categories[site.url("/money/mortgage.html")] == "Finance & Business"
