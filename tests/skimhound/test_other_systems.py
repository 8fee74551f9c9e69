"""What differs on Windows, on macOS and in a locale that is not UTF-8, as far as any system can show it."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from skimhound.shell import command_for_crawl, with_wildcards_expanded
from tests.support.commands import json_lines, run
from tests.support.crawling import HEALTH, SPORT, distinct, health, query
from tests.support.site import Site, html

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
FEW_OPEN_FILES = """
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
from skimhound.cli import main
main()
"""


def output_of(*arguments, cwd, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=os.environ | environment, capture_output=True, timeout=120
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode("utf-8")


def test_text_is_utf_8_in_an_ascii_locale(tmp_path):
    def skimhound(*arguments):
        strict = ("-X", "warn_default_encoding", "-W", "error::EncodingWarning")
        return output_of(*strict, "-m", "skimhound", *arguments, cwd=tmp_path, **ASCII_LOCALE)

    title = "Crème 日本"
    pages = {
        "/": html(title, distinct(HEALTH) + " здоровье" * 99, ["/b", "/c", "/d"]),
        "/b": html("Health", distinct(HEALTH) + " здоровье" * 99),
        "/c": html("Sport", distinct(SPORT)),
        "/d": html("More sport", distinct(SPORT)),
    }
    with Site(pages) as site:
        skimhound("crawl", site.url(), "--about", "crème", "--name", "été", "--delay", "0")
    assert title in skimhound("results", "--name", "été", "--search", "日本")
    skimhound("results", "-o", "pages.csv")
    assert title in (tmp_path / "pages.csv").read_text("utf-8")
    assert title in skimhound("classify", "skimhound.db")
    skimhound("cluster", "skimhound.db", "-k", "2", "-o", "groups")
    (group,) = tmp_path.glob(os.fsdecode("groups/*здоровье*/*.jsonl".encode()))
    assert title in [row["title"] for row in json_lines(group.read_text("utf-8"))]


@pytest.mark.parametrize(
    "arguments",
    [
        ("crawl", "--about"),
        ("crawl", "--exclude"),
        ("results", "--name"),
        ("results", "--search"),
        ("rescore", "--about"),
        ("crawls", "--delete"),
        ("why",),
    ],
)
def test_words_in_an_unknown_encoding_are_refused(arguments, db):
    result = run(*arguments, b"caf\xe9".decode("utf-8", "surrogateescape"), "--db", db)
    assert (result.exit_code, "neither UTF-8" in result.stderr) == (2, True)


def test_on_windows_wildcards_are_expanded_in_sources_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.html", "a.html", "[a].html"):
        (tmp_path / name).touch()
    kept = ("[a].html", "none*.html", "http://a.test/?q=*", "-")
    assert with_wildcards_expanded(["?.html", *kept], "win32") == ("a.html", "b.html", *kept)
    assert with_wildcards_expanded(["?.html"], "linux") == ("?.html",)

    script = (
        "import os, types, click.core, skimhound.cli;"
        "click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'}); skimhound.cli.main()"
    )
    with Site({"/": health()}) as site:
        output_of("-c", script, "crawl", site.url(), "--name", "a*", cwd=tmp_path)
    assert query(tmp_path / "skimhound.db", "SELECT name FROM crawls") == [{"name": "a*"}]


def test_a_suggested_command_is_quoted_for_the_shell():
    words = ("crawl", 'say "hi"', "C:\\stores\\", "http://a.test/?a=1&b=2")
    assert command_for_crawl(*words, system="win32") == (
        r'skimhound crawl --name "say ""hi""" --db "C:\stores\\" "http://a.test/?a=1&b=2"'
    )
    assert command_for_crawl(*words, system="darwin") == (
        r"""skimhound crawl --name 'say "hi"' --db 'C:\stores\' 'http://a.test/?a=1&b=2'"""
    )


@pytest.mark.parametrize("command", ["crawl", "classify"])
def test_more_sites_than_the_shell_allows_open_files(command, tmp_path):
    pytest.importorskip("resource")
    with ExitStack() as stack:
        sites = [stack.enter_context(Site({"/": health()})) for _ in range(40)]
        urls = [site.url() for site in sites]
        output_of("-c", FEW_OPEN_FILES, command, *urls, "--delay", "0", cwd=tmp_path)
    assert [site.paths for site in sites] == [["/"]] * len(sites)
