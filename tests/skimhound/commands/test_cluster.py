import shutil

import pytest

import skimhound
from tests.support.commands import DEMO_SITE, assert_refused, json_lines, run, write_json_lines
from tests.support.site import Site

BIRDS = ["heron nest egg wing", "owl nest egg beak", "heron owl wing beak", "nest wing beak egg"]
COOKING = ["oven flour salt dough", "oven butter salt sauce", "flour butter dough sauce"]


def html(text):
    return f"<title>{text.split()[0]}</title><p>{text}</p>"


@pytest.fixture
def source(tmp_path):
    return write_json_lines(
        tmp_path / "pages.jsonl", [{"html": html(text), "label": "old"} for text in BIRDS + COOKING]
    )


def test_renamed_clusters_train_a_model(source, tmp_path):
    result = run("cluster", source, "-k", 2, "-o", tmp_path / "out")
    folders = sorted((tmp_path / "out").iterdir())
    assert [line.split()[:2] for line in result.stdout.splitlines()[1:]] == [
        [folders[0].name, "4"],
        [folders[1].name, "3"],
    ]
    for folder, name in zip(folders, ("Birds", "Cooking"), strict=True):
        folder.rename(folder.with_name(name))
    assert run("train", tmp_path / "out", "-o", tmp_path / "my.model").exit_code == 0
    assert skimhound.load_model(tmp_path / "my.model").classify(html(COOKING[0])).category == "Cooking"


@pytest.mark.parametrize("output_format", ["csv", "jsonl"])
def test_rows_are_input_for_train(source, tmp_path, output_format):
    rows = tmp_path / f"rows.{output_format}"
    rows.write_text(run("cluster", source, "-k", 2, "--format", output_format).stdout, "utf-8")
    assert run("train", rows, "-o", tmp_path / "my.model").exit_code == 0
    assert [name[:2] for name in skimhound.load_model(tmp_path / "my.model").categories] == ["1-", "2-"]


def test_fetched_pages_keep_their_text_and_their_order():
    with Site({f"/{number}": html(text) for number, text in enumerate(COOKING + BIRDS)}) as site:
        urls = [site.url(f"/{number}") for number in range(7)]
        rows = json_lines(run("cluster", *urls, "-k", 2, "--delay", 0, "--format", "jsonl").stdout)
    assert [(row["url"], row["text"]) for row in rows] == list(zip(urls, COOKING + BIRDS, strict=True))
    assert [row["label"][0] for row in rows] == list("2221111")


def test_a_page_without_words_is_reported(tmp_path):
    folder = shutil.copytree(DEMO_SITE / "kitchen", tmp_path / "pages")
    (folder / "blank.html").write_text("<p>the</p>")
    result = run("cluster", folder, "-k", 2)
    assert result.exit_code == 0
    assert "blank.html" in result.stderr


def test_more_clusters_than_pages(source, tmp_path):
    assert_refused(
        run("cluster", source, "-k", 8, "-o", tmp_path / "out"), "more clusters (8) than pages (7)"
    )
    assert list(tmp_path.iterdir()) == [source]


def test_nothing_is_overwritten(source, tmp_path):
    before = source.read_bytes()
    for target in (source, tmp_path):
        assert_refused(run("cluster", source, "-k", 2, "-o", target), "there already")
    assert source.read_bytes() == before
