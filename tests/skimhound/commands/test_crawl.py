import shlex

import pytest
from click.testing import CliRunner

from skimhound.cli import cli
from tests.support.crawling import closed_url, health, results
from tests.support.site import Site


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False)


def test_the_summary_gives_commands_that_work(tmp_path):
    with Site({"/": health("/a"), "/a": health()}) as site:
        (tmp_path / "seeds.txt").write_text(site.url() + "\n", encoding="utf-8")
        done = run("crawl", "--seeds", "seeds.txt", "--topic", "health", "--delay", "0", "--max-pages", "1")
        assert (done.exit_code, done.stdout) == (0, "")
        assert "budget of 1 page is spent" in done.stderr
        lines = done.stderr.splitlines()[-3:]
        show, browse, go_on = (shlex.split(line.partition("skimhound ")[2]) for line in lines)
        assert browse == ["serve", "--open"]
        assert "Finished" in run(*go_on).stderr
        assert len(results("skimhound.db")) == 2
        assert "Health" in run(*show).stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "seed"),
        (["--name", "nope"], "no crawl named nope"),
        (["http://"], "not a valid URL"),
        (["ftp://localhost/"], "not an http"),
        (["--seeds", "missing.txt"], "missing.txt"),
        (["SEED", "--topic", "Nope"], "Health"),
        (["SEED", "--model", "missing.model"], "missing.model"),
        (["SEED", "--like", "missing.html"], "missing.html"),
        (["SEED", "--max-pages", "0"], "max-pages"),
        (["SEED", "--db", "missing/store.db"], "no folder"),
        (["SEED", "-s", "CONCURRENT_REQUESTS"], "SETTING=VALUE"),
        (["SEED", "-s", "CONCURRENT_REQUESTS=many"], "CONCURRENT_REQUESTS"),
        (["SEED", "-s", "RETRY_ENABLED=perhaps"], "RETRY_ENABLED"),
        (["SEED", "-s", 'ITEM_PIPELINES={"no.Such": 1}'], "Scrapy could not start"),
        (["SEED", "-s", "RETRY_ENABLED=0"], "No seed could be fetched"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(tmp_path, arguments, words):
    done = run("crawl", *(closed_url() if word == "SEED" else word for word in arguments))
    assert done.exit_code != 0
    (line,) = done.stderr.splitlines()
    assert words in line
    assert list(tmp_path.iterdir()) == []
