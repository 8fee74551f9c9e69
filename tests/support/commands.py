"""Running the command line, and reading the manual."""

import json
import re
from pathlib import Path

from click.testing import CliRunner

from skimhound.cli import cli

PROJECT = Path(__file__).parents[2]
DEMO_SITE = PROJECT / "skimhound" / "demo_site"


def run(*arguments, stdin=None, color=False):
    """In this process, which is quick. A crawl needs a process of its own."""
    return CliRunner().invoke(
        cli, list(map(str, arguments)), input=stdin, catch_exceptions=False, color=color
    )


def json_lines(output):
    return [json.loads(line) for line in output.splitlines()]


def write_json_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return path


def assert_refused(result, cause, exit_status=2):
    """One line that names the cause, and no results."""
    assert (result.exit_code, result.stdout) == (exit_status, "")
    (line,) = result.stderr.splitlines()
    assert cause in line


def demo_pages():
    """The demo site, for a `Site` to serve."""
    pages = {
        f"/{path.relative_to(DEMO_SITE).as_posix()}": path.read_text("utf-8")
        for path in DEMO_SITE.rglob("*.html")
    }
    return pages | {"/": pages["/index.html"]}


def code_blocks(page, language):
    text = (PROJECT / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
