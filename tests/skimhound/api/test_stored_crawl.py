"""`open_crawl` gives what the commands do, in Python's types."""

import shutil
from datetime import date, timedelta

import pandas as pd
import pytest

import skimhound
from skimhound import InputError
from tests.support.commands import json_lines, run
from tests.support.crawling import crawl as run_crawl
from tests.support.crawling import health, sport
from tests.support.postgresql import PASSWORD
from tests.support.site import Site


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    db = tmp_path_factory.mktemp("stored") / "a.db"
    with Site({"/": health("/a", "/sport", "/gone"), "/a": health(), "/sport": sport("/more")}) as site:
        run_crawl(db, site.url(), name="first")
        run_crawl(db, site.url("/a"), name="second")
    return db, site


def printed(db, *arguments):
    return json_lines(run(*arguments, "--db", db, "--name", "first", "--format", "jsonl").stdout)


def test_the_latest_or_a_named_one(stored, monkeypatch):
    db, _ = stored
    monkeypatch.setenv("SKIMHOUND_DB", str(db))
    assert skimhound.open_crawl().name == "second"
    crawl = skimhound.open_crawl(db, "first")
    assert (crawl.topic, crawl.pages, crawl.finds, crawl.stop_reason) == ("Health", 4, 2, "finished")
    with pytest.raises(InputError, match="The latest are: second, first"):
        skimhound.open_crawl(db, name="third")
    with pytest.raises(InputError, match="There is no store"):
        skimhound.open_crawl(db.with_name("missing.db"))


def test_pandas_takes_the_results(stored):
    db, site = stored
    df = pd.DataFrame(skimhound.open_crawl(db, "first").results())
    assert set(df[df.is_find].url) == {site.url(), site.url("/a")}
    assert list(df.select_dtypes(bool)) == ["on_topic", "is_listing", "is_find", "is_probe"]
    assert {type(value) for value in (*df.terms, *df.alternatives)} == {list}
    rows = printed(db, "results")
    assert (list(df), list(df.url)) == (list(rows[0]), [row["url"] for row in rows])
    assert (type(rows[0]["is_find"]), type(rows[0]["terms"])) == (int, str)


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ({"finds": True}, 2),
        ({"category": "sports & fitness"}, 1),
        ({"search": "striker"}, 1),
        ({"language": "English", "min_relevance": 0.5}, 2),
        ({"kind": "product"}, 0),
        ({"since": timedelta(days=1)}, 4),
        ({"since": date(2999, 1, 1)}, 0),
        ({"vanished": True}, 0),
        ({"limit": 3, "offset": 2}, 2),
    ],
)
def test_filters(stored, filters, count):
    assert len(skimhound.open_crawl(stored[0], "first").results(**filters)) == count


@pytest.mark.parametrize(
    "filters", [{"kind": "blog"}, {"limit": -1}, {"min_relevance": 50}, {"since": "soon"}, {"finds": "no"}]
)
def test_a_wrong_filter(stored, filters):
    with pytest.raises(InputError):
        skimhound.open_crawl(stored[0]).results(**filters)


def test_text_and_markdown(stored):
    db, site = stored
    crawl = skimhound.open_crawl(db, "first")
    rows = {row["url"]: row for row in crawl.results(markdown=True)}
    assert rows[site.url("/sport")]["markdown"].startswith("# Football results\n\nThe team won")
    assert rows[site.url("/gone")]["markdown"] is None
    assert set(rows[site.url()]) - set(crawl.results()[0]) == {"markdown"}
    assert [row["text"] for row in crawl.results(finds=True, text=True)] == [
        row["text"] for row in printed(db, "results", "--text")
    ]


def test_why_and_report_are_the_commands(stored):
    db, site = stored
    crawl = skimhound.open_crawl(db, "first")
    assert [crawl.why(site.url("/more"))] == printed(db, "why", site.url("/more"))
    (report,) = printed(db, "report")
    assert crawl.report() | {"reported_at": None} == report | {"reported_at": None}


def test_marks(stored, tmp_path):
    crawl, site = skimhound.open_crawl(shutil.copy(stored[0], tmp_path), "first"), stored[1]
    changes = crawl.mark(wanted=pd.Series([site.url("/sport")]))
    assert changes == {"finds": 3, "gained": [site.url("/sport")], "lost": [], "queued": 1}
    with pytest.raises(InputError, match="has not seen"):
        crawl.mark(clear=site.url("/sport"), unwanted=site.url("/unknown"))
    assert crawl.mark(clear=site.url("/sport"))["lost"] == [site.url("/sport")]


def test_on_postgresql_with_two_workers(postgresql_url):
    with Site({"/": health("/a"), "/a": health()}) as site:
        crawl = skimhound.crawl(site.url(), topic="Health", db=postgresql_url, delay=0, workers=2)
    assert [row["is_find"] for row in crawl.results()] == [True, True]
    assert PASSWORD not in repr(crawl) + crawl.db
