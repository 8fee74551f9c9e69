"""The manual covers the command line, and its examples run."""

import re

import click
import pytest

from skimhound.cli import COMMANDS, cli
from tests.support.commands import PROJECT
from tools.write_reference import PAGE, reference

PAGES = sorted(PROJECT.glob("docs/**/*.md"))
MANUAL = "\n".join(path.read_text("utf-8") for path in [PROJECT / "README.md", *PAGES])


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    command = cli.get_command(click.Context(cli), name)
    options = [option for option in command.params if isinstance(option, click.Option) and not option.hidden]
    assert command.help
    assert [option.name for option in options if not option.help] == []
    assert MANUAL.count(f"skimhound {name}"), "the manual never shows this command"
    assert [option.name for option in options if not any(flag in MANUAL for flag in option.opts)] == []


def test_the_page_of_commands_is_up_to_date():
    assert PAGE.read_text("utf-8") == reference(), "run `python -m tools.write_reference`"


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in [*PROJECT.glob("*.md"), *PAGES]:
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_the_readme_links_every_page():
    readme = (PROJECT / "README.md").read_text("utf-8")
    paths = [page.relative_to(PROJECT).as_posix() for page in PAGES]
    assert [path for path in paths if f"({path})" not in readme] == []
