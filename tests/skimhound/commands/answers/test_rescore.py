"""`rescore`."""

from pathlib import Path

import pytest

from classifier.errors import InputError
from crawler.marks import Marker
from crawler.steps import UnitOfWork
from skimhound.output import counted
from storage import workers
from storage.store import open_store
from tests.support.answers import DB, SPORTS, crawl_name, dump, paths, rows, why
from tests.support.commands import run, write_json_lines
from tests.support.crawling import HEALTH, SPORT, crawl, query


def test_rescoring_alike_changes_nothing(site):
    sql = "SELECT url, category, score, method, terms, relevance, is_find, fetched_at FROM results"
    before = query(DB, sql)
    assert "links" in {row["method"] for row in before}
    assert rows("rescore") == []
    assert query(DB, sql) == before
    assert why(site.url("/secret"))["held_for"] == "robots"
    crawl(DB, site.url())
    assert site.paths == []


def test_a_crawl_goes_on_under_its_new_topic(site):
    finds = rows("results", "--finds")
    changes = rows("rescore", "--topic", SPORTS.lower())
    assert [row["url"] for row in changes if row["find"] == "gained"] == [site.url("/sport")]
    assert {row["url"] for row in changes if row["find"] == "lost"} == {row["url"] for row in finds}
    assert (why(site.url("/match"))["state"], rows("crawls")[0]["topic"]) == ("queued", SPORTS)
    assert paths("documents")[0] == "/table.xls"
    with pytest.raises(InputError, match="rescored with another topic"):
        crawl(DB, site.url())
    assert site.hits == []
    crawl(DB, name=crawl_name(), topic=())
    assert site.paths == ["/match"]


def test_a_crawl_like_its_seeds_does_not_silently_take_the_new_topic(site):
    crawl(DB, site.url("/match"), topic=())
    assert run("rescore", "--like", site.url("/asia")).exit_code == 0
    with pytest.raises(InputError, match="rescored with another topic"):
        crawl(DB, site.url("/match"), topic=())
    assert site.paths == ["/match"]


def train_own_model():
    texts = {"Health": HEALTH, "Matches": SPORT}
    examples = [
        {"label": label, "text": f"{sentence}. {text[: 40 * n]}"}
        for label, text in texts.items()
        for n, sentence in enumerate(text.split(". ")[:12])
    ]
    assert run("train", write_json_lines(Path("rows.jsonl"), examples), "-o", "own.model").exit_code == 0


def test_an_open_review_goes_on_with_the_new_model():
    train_own_model()
    with open_store(DB) as store:
        marker = Marker(store, crawl_name())
        assert marker.questions(1)
        assert run("rescore", "--model", "own.model", "--topic", "Matches").exit_code == 0
        assert marker.questions(1)


def test_rescoring_with_a_model(site):
    train_own_model()
    before = {row["url"]: row["category"] for row in rows("results")}
    message = run("rescore", "--model", "own.model").stderr
    changed = sum(row["category"] != before[row["url"]] for row in rows("results"))
    assert f"{counted(changed, 'page')} changed category" in message
    assert paths("results", "--category", "Matches") == ["/sport"]
    with pytest.raises(InputError, match="rescored with another model"):
        crawl(DB, site.url())
    Path("own.model").unlink()
    assert "need the crawl's model" in why(site.url())["notes"][0]


def test_a_rescore_that_fails_changes_nothing(site, monkeypatch):
    before = dump()
    for bad in (
        ("--topic", "Soup"),
        ("--model", "missing"),
        ("--like", site.url("/match")),
        ("--about", " "),
    ):
        assert run("rescore", *bad).exit_code == 2

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(UnitOfWork, "recall_ready_pages", interrupt)
    assert run("rescore", "--topic", SPORTS).exit_code == 1
    assert (dump(), site.hits, list(Path().glob("*.lock"))) == (before, [], [])


def test_a_running_crawl_is_not_rescored():
    with open_store(DB) as store, store.session() as session:
        with session.transaction():
            worker = workers.join(session, 1)
        result = run("rescore", "--topic", SPORTS)
        store.dialect.unlock_worker(worker)
    assert (result.exit_code, "is running" in result.stderr) == (2, True)
    assert run("rescore", "--topic", SPORTS).exit_code == 0
