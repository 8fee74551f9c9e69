import shutil

import pytest

import skimhound
from tests.support.commands import (
    DEMO_SITE,
    assert_refused,
    demo_pages,
    json_lines,
    run,
    write_json_lines,
)
from tests.support.site import Site

SECTIONS = ("kitchen", "money", "sport")
LABELLED = {path: path.split("/")[1] for path in demo_pages() if path.count("/") == 2}
ROWS = [{"html": demo_pages()[path], "label": label} for path, label in LABELLED.items()]
UNSEEN = (
    "<title>Cup match</title><p>The coach says that his players and the goalkeeper won the football match "
    "with a late goal, and the fans of the club hope that the team will now win the league this season.</p>"
)


@pytest.fixture
def output(tmp_path):
    return tmp_path / "mine.model"


def categories(path):
    return tuple(sorted(skimhound.load_model(path).categories))


def test_a_model_from_a_folder_classifies_an_unseen_page(tmp_path, output):
    for section in SECTIONS:
        shutil.copytree(DEMO_SITE / section, tmp_path / "examples" / section)
    result = run("train", tmp_path / "examples", "-o", output)
    assert result.exit_code == 0
    assert result.stdout.split() == ["CATEGORY", "PAGES", "kitchen", "11", "money", "3", "sport", "4"]
    assert "% (95% interval: " in result.stderr
    assert "only 18 pages to test on, that figure is vague" in result.stderr
    (verdict,) = json_lines(run("classify", "-", "--model", output, "--json", stdin=UNSEEN).stdout)
    assert (verdict["category"], verdict["model"]) == ("sport", "mine")


@pytest.mark.parametrize("label", [" SPORT", "Sport.", "ｓｐｏｒｔ"])
def test_labels_that_are_typed_differently_are_one_category(tmp_path, output, label):
    source = write_json_lines(tmp_path / "a.jsonl", [*ROWS, {"html": UNSEEN, "label": label}])
    assert run("train", source, "-o", output).exit_code == 0
    assert categories(output) == SECTIONS


def test_a_category_takes_its_commonest_spelling(tmp_path, output):
    source = write_json_lines(tmp_path / "a.jsonl", [{"html": UNSEEN, "label": "SPORT."}, *ROWS])
    assert run("train", source, "-o", output).exit_code == 0
    assert categories(output) == SECTIONS
    for options in (["--folds", 2], ["--test", source]):
        said = run("evaluate", source, "--json", *options).stdout
        assert ('"sport"' in said, "SPORT" in said) == (True, False)


def test_an_empty_category_is_named_by_its_commonest_spelling(tmp_path, output):
    empty = [{"text": "1", "label": label} for label in ("sums", "Sums", "Sums")]
    result = run("train", write_json_lines(tmp_path / "a.jsonl", [*empty, *ROWS]), "-o", output)
    assert 'The category "Sums" is empty' in result.stderr


def test_urls_are_fetched_and_dead_ones_listed(tmp_path, output):
    with Site(demo_pages()) as site:
        lines = [f"{site.url(path)},{label}\n" for path, label in [("/gone", "sport"), *LABELLED.items()]]
        (tmp_path / "links.csv").write_text("".join(["url,label\n", *lines]))
        result = run("train", tmp_path / "links.csv", "-o", output, "--delay", 0)
    assert result.exit_code == 1
    assert f"links.csv, line 2: Cannot fetch {site.url('/gone')}" in result.stderr
    assert categories(output) == SECTIONS


def test_a_model_of_some_of_the_rows_replaces_a_file_only_by_force(tmp_path, output):
    source = write_json_lines(tmp_path / "a.jsonl", [{"html": UNSEEN}, *ROWS])
    output.write_bytes(b"old")
    result = run("train", source, "-o", output)
    assert (result.exit_code, output.read_bytes()) == (2, b"old")
    assert "line 1: This page has no label" in result.stderr
    assert "--force" in result.stderr
    assert run("train", source, "-o", output, "--force").exit_code == 2
    assert categories(output) == SECTIONS


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"html": UNSEEN}] * 3, "no label, nor have 2 more"),
        ([{"html": UNSEEN, "label": "sport"}] * 3, "categor"),
        ([], "no pages"),
        ([*ROWS, {"html": "<p>1 - 2</p>", "label": "news"}], '"news" is empty: its pages have no words'),
    ],
)
def test_bad_input_leaves_the_old_model(tmp_path, output, rows, cause):
    output.write_bytes(b"old")
    assert_refused(run("train", write_json_lines(tmp_path / "a.jsonl", rows), "-o", output), cause)
    assert output.read_bytes() == b"old"


def test_the_output_may_not_be_a_source_or_in_a_missing_folder(tmp_path):
    source = write_json_lines(tmp_path / "a.jsonl", ROWS)
    assert_refused(run("train", source, "-o", source), "one of the sources")
    assert json_lines(source.read_text()) == ROWS
    assert_refused(run("train", source, "-o", tmp_path / "missing" / "m"), "no folder")


def test_an_empty_sub_folder_is_refused(tmp_path, output):
    for section in SECTIONS:
        shutil.copytree(DEMO_SITE / section, tmp_path / "examples" / section)
    (tmp_path / "examples" / "news").mkdir()
    output.write_bytes(b"old")
    assert_refused(run("train", tmp_path / "examples", "-o", output), 'The category "news" is empty')
    assert output.read_bytes() == b"old"
