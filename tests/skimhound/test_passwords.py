"""A database's password shows nowhere."""

import traceback
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError, SkimhoundError
from crawler.options import CrawlOptions
from storage.locations import check_url, db_arguments, has_password, without_password
from storage.store import open_store
from tests.support.commands import assert_refused, run
from tests.support.crawling import closed_url, health, query, scrapy_crawl
from tests.support.health_site import ARTICLE
from tests.support.postgresql import PASSWORD, SECRET, USER
from tests.support.server import running_server
from tests.support.site import Site
from tests.support.waiting import eventually

MISTAKES = [
    "postgresql://hound:{0}@{1}/store",
    "postgres://{1}/store?user=hound&password={0}",
    "postgresql://{1}/store?pass%77ord={0}&sslmode=sometimes",
    "postgresql://{1}/store?password={0}&{0}={0}",
    "postgresql://{1}?password={0}@{0}",
    "postgresql://hound:{0}@{0}@{1}/store",
    "postgresql://hound:{0}/{0}@{1}/store",
    "postgresql://hound:{0}%zz@{1}/store",
    "postgresql://hound:{0}%ff@{1}/store",
    "postgresql://hound:{0}%00@{1}/store",
    "postgresql://hound:{0}\udcff@{1}/store",
    "postgresql://hound:{0}/store",
    "postgresql://hound:{0}@[::1/store",
    "postgresql:/hound:{0}@{1}/store",
    "postgresql//hound:{0}@{1}/store",
    "postgresql+psycopg://hound:{0}@{1}/store",
    "mysql://hound:{0}@{1}/store",
    "hound:{0}@{1}",
    "host=127.0.0.1 password={0}",
]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_url_that_does_not_work(mistake, postgresql_cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    db = mistake.format(SECRET, f"127.0.0.1:{postgresql_cluster.port}")
    with pytest.raises(SkimhoundError) as failure:
        open_store(db, create=True)
    assert SECRET not in "".join(traceback.format_exception(failure.value))
    for words in (["crawls"], ["crawl", "--name", "n"]):
        result = run(*words, "--db", db)
        assert (result.exit_code > 0, result.output.count("\n"), SECRET in result.output) == (True, 1, False)
    assert list(tmp_path.iterdir()) == []


@given(st.text("@/:?&=#%[], a1", max_size=6), st.booleans())
def test_any_password_is_left_out_or_its_url_is_refused(middle, is_in_query):
    psycopg = pytest.importorskip("psycopg")
    password = f"{SECRET}{middle}{SECRET}"
    db = f"postgresql://u@h/d?password={password}" if is_in_query else f"postgresql://u:{password}@h/d"
    try:
        check_url(db)
        psycopg.conninfo.conninfo_to_dict(db)
    except (InputError, psycopg.Error, UnicodeError):
        return
    assert (without_password(db), has_password(db)) == ("postgresql://u@h/d", True)


def test_a_printed_command_names_the_store_unless_it_is_the_default(monkeypatch):
    db = f"postgresql://u:{SECRET}@[::1]:5433/d?sslmode=require&sslpassword={SECRET}"
    assert db_arguments(db) == ("--db", "postgresql://u@[::1]:5433/d?sslmode=require")
    monkeypatch.setenv("SKIMHOUND_DB", db)
    assert db_arguments(without_password(db)) == ()
    assert SECRET not in repr(CrawlOptions())


def test_a_suggested_command_says_where_to_give_the_password(postgresql_url, tmp_path, monkeypatch):
    monkeypatch.delenv("PGPASSWORD", raising=False)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "none"))
    assert_refused(run("crawls", *db_arguments(postgresql_url)), "Give it in PGPASSWORD", exit_status=1)


def test_a_url_in_the_wrong_place(postgresql_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    url = postgresql_url
    for words in (
        ["crawl", url],
        ["crawls", url],
        ["crawls", f"--name={url}"],
        ["classify", url],
        [url],
        ["copy", url, "a.db"],
        ["copy", "a.db", "b.db", url],
        ["serve", "--install", "--db", url],
    ):
        result = run(*words)
        assert (result.exit_code, SECRET in result.output) == (2, False), words
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(InputError, match="Scrapyd logs"):
        CrawlOptions.from_arguments({"db": url, "_job": "1"})


def test_words_about_passwords_are_no_url(db):
    with Site({"/": health()}) as site:
        result = run("crawl", site.url(), "--db", db, "--about", "PostgreSQL: password authentication")
    assert result.exit_code == 0


def test_a_crawl_and_its_log_and_store(postgresql_cluster, postgresql_url):
    bare = without_password(postgresql_url)
    with Site({"/": health("/a"), "/a": health()}) as site:
        arguments = [f"db={bare}?password={quote(PASSWORD, safe='')}", f"seeds={site.url()}", "delay=0"]
        done = scrapy_crawl("-L", "DEBUG", "-a", "max_pages=1", *(f"-a{argument}" for argument in arguments))
    assert done.returncode == 0 and bare in done.stderr and USER in bare
    shown = [done.stderr, postgresql_cluster.log, str(query(postgresql_url, "SELECT * FROM _crawls"))]
    for words in (["why", site.url("/a")], ["rescore"], ["results", "--name", "none"]):
        shown.append(run(*words, "--db", postgresql_url).output)
        assert bare in shown[-1]
    shown.append(run("crawl", closed_url(), "--refresh", "--db", postgresql_url).output)
    assert bare in shown[-1]
    assert [text for text in shown if SECRET in text] == []


def test_the_server_crawls_and_answers_also_after_a_restart(postgresql_cluster, postgresql_url, tmp_path):
    psutil = pytest.importorskip("psutil")
    command_lines = []

    def home(_):
        command_lines.extend(
            " ".join(child.cmdline()) for child in psutil.Process(server.process.pid).children()
        )
        return ARTICLE

    with Site({"/": home}) as site, running_server(tmp_path, "--db", postgresql_url) as server:
        order = {"pages": [{"url": site.url(), "html": ARTICLE}], "max_pages": 1}
        crawl = f"/v1/crawls/{server.request('POST', '/v1/crawls', order).body['name']}"
        eventually(lambda: server.request("GET", crawl).body["state"] in ("stopped", "failed"))
        postgresql_cluster.restart()
        assert server.request("GET", f"/v1/lookup?url={site.url()}").body["category"] == "Health"
        assert server.request("GET", f"{crawl}/pages?search=the").body["total"] == 1
        assert server.request("GET", f"{crawl}/overview").body["pages"] == 1
        assert server.request("GET", "/v1/crawls").body["crawls"][0]["max_pages"] == 1
        assert server.request("DELETE", crawl).status == 200
        shown = server.banner + server.stop()
    assert any("crawler.spiders.launch" in line for line in command_lines)
    assert SECRET not in " ".join([shown, *command_lines])
