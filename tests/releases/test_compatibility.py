"""What each release offered still works, and what it stored still opens. Never change a release's folder."""

import json
import lzma
import shutil
from pathlib import Path

import pytest

import skimhound
from storage.store import open_store
from tests.support.commands import json_lines, run
from tests.support.crawling import query
from tools.demo_crawl import ORIGIN, crawl_demo
from tools.interface import public_names

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/names.txt"))
first_release_only = pytest.mark.parametrize("release", RELEASES[:1], ids=lambda folder: folder.name)


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def old_file(release, tmp_path):
    (tmp_path / "old.db").write_bytes(lzma.decompress((release / "store.db.xz").read_bytes()))
    return str(tmp_path / "old.db")


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def old_store(request, old_file):
    if request.param == "SQLite":
        return old_file
    url = request.getfixturevalue("postgresql_url")
    assert run("copy", old_file, url).exit_code == 0
    return url


def test_there_is_a_release():
    assert RELEASES


def test_every_public_name_is_kept(release, old_file):
    with open_store(old_file) as store:
        missing = set((release / "names.txt").read_text("utf-8").splitlines()) - set(public_names(store))
    assert missing == set()


def test_the_views_of_a_store_hold_what_they_did(release, old_store):
    open_store(old_store).close()
    for view, rows in json.loads(lzma.decompress((release / "views.json.xz").read_bytes())).items():
        found = query(old_store, f"SELECT {', '.join(rows[0]) if rows else '*'} FROM {view}")
        assert len(found) == len(rows)
        assert [row for row in rows if row not in found] == []


def test_a_store_can_be_searched_explained_and_rescored(old_store):
    store = "--db", old_store, "--name", "food"
    found = json_lines(run("results", *store, "--search", "risotto", "--format", "jsonl").stdout)
    assert found[0]["url"] == f"{ORIGIN}/kitchen/risotto.html"
    assert f"{ORIGIN}/index.html" in run("why", found[0]["url"], *store).stdout
    assert run("rescore", *store, "--about", "football match").exit_code == 0
    best, *_ = json_lines(run("results", *store, "--format", "jsonl").stdout)
    assert "/sport/" in best["url"]


@first_release_only
def test_pages_are_plain_paragraphs_until_a_refresh_reads_them_anew(old_file):
    def risotto(*options):
        found = run("results", "--db", old_file, "--name", "food", "--search", "risotto", *options)
        return json_lines(found.stdout)[0]

    old, changed_at = risotto("--markdown", "--text"), risotto("--format", "jsonl")["changed_at"]
    assert (old["markdown"], old["kind"], old["language"]) == (old["text"], None, None)
    assert run("rescore", "--db", old_file, "--name", "food").exit_code == 0
    assert risotto("--text")["kind"] is not None
    assert risotto("--text", "--language", "en")["language"] == "en"
    crawl_demo(old_file, "food", refresh=True)
    assert risotto("--markdown")["markdown"].startswith("# ")
    assert risotto("--format", "jsonl")["changed_at"] == changed_at


@first_release_only
def test_stored_pages_get_their_language_when_a_crawl_is_first_kept_to_one(old_file):
    crawl_demo(old_file, "food", language=("de",))
    rows = query(old_file, "SELECT * FROM results WHERE crawl = 'food' AND relevance >= 0.5")
    assert {(row["language"], row["is_find"]) for row in rows if row["method"] == "text"} == {("en", 0)}


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda folder: folder.name)
def test_marks_and_markdown_outlast_a_rescore(old_store):
    store = "--db", old_store, "--name", "food"
    assert run("rescore", *store).exit_code == 0
    rows = {row["url"]: row for row in json_lines(run("results", *store, "--format", "jsonl").stdout)}
    coffee = rows[f"{ORIGIN}/kitchen/coffee.html"]
    assert (coffee["mark"], bool(coffee["is_find"])) == ("unwanted", False)
    risotto, *_ = json_lines(run("results", *store, "--search", "risotto", "--markdown").stdout)
    assert risotto["markdown"].startswith("# ")


def test_a_crawl_goes_on_where_it_stopped(old_store):
    open_store(old_store).close()
    sql = "SELECT url FROM results WHERE crawl = 'unfinished'"
    before = {row["url"] for row in query(old_store, sql)}
    asked = crawl_demo(old_store, "unfinished", max_pages=len(before) + 3)
    assert len(asked) == 3
    assert before.isdisjoint(asked)
    assert {row["url"] for row in query(old_store, sql)} == before | set(asked)


def test_models_give_the_same_verdicts(release):
    for case in json.loads((release / "verdicts.json").read_bytes()):
        verdict = skimhound.load_model(release / case["model"]).classify(case["html"])
        assert verdict.best_guess == case["guess"]
        assert verdict.score == pytest.approx(case["score"], abs=0.02)


def test_lessons_still_teach(release, tmp_path, monkeypatch):
    shutil.copytree(release / "lessons", tmp_path / "lessons")
    monkeypatch.setenv("SKIMHOUND_HOME", str(tmp_path))
    verdict = skimhound.load_model("taught").classify("<title>Onion soup</title>", url=f"{ORIGIN}/soup.html")
    assert verdict.category == "Soups"
