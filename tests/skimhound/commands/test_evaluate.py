import json
import random
import shutil

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.commands import DEMO_SITE, assert_refused, run, write_json_lines

WORDS = {
    "birds": "heron nest feather beak wing egg migration flock owl sparrow",
    "cooking": "oven flour butter recipe sauce simmer garlic dough spoon salt",
}
CHOICES = random.Random(0).choices
ROWS = [
    {
        "url": f"http://site{number % 6}.test/{number}",
        "text": " ".join(CHOICES(words.split(), k=30)),
        "label": label,
    }
    for label, words in WORDS.items()
    for number in range(12)
]


@pytest.fixture
def source(tmp_path):
    return write_json_lines(tmp_path / "a.jsonl", ROWS)


def figures(*arguments):
    result = run("evaluate", *arguments, "--json")
    assert result.exit_code == 0
    return json.loads(result.stdout)


def test_cross_validation_says_its_split_and_figures(source):
    output = run("evaluate", source, "--folds", 3, "--classifier", "centroid").stdout
    assert "3-fold cross-validation on 24 pages, split by site, as the pages come from 6 sites." in output
    assert "95% interval: 86.2% to 100.0%" in output


def test_recognising_hosts_passes_only_a_split_by_page(tmp_path):
    marks = ["heron", "butter", "violin", "granite", "tractor", "sonnet", "comet", "tulip"]
    rows = [
        {
            "url": f"http://www{page}.{mark}.com/",
            "text": f"{mark} {mark} page {page}",
            "label": "ab"[site % 2],
        }
        for site, mark in enumerate(marks)
        for page in range(6)
    ]
    source = write_json_lines(tmp_path / "a.jsonl", rows)
    assert figures(source, "--split", "page")["accuracy"] > 0.9
    assert figures(source)["accuracy"] < 0.7


def test_a_folder_is_split_by_page_and_a_lone_page_counts_as_wrong(tmp_path):
    for section in ("kitchen", "sport"):
        shutil.copytree(DEMO_SITE / section, tmp_path / section)
    (tmp_path / "birds").mkdir()
    (tmp_path / "birds" / "a.txt").write_text(WORDS["birds"])
    found = figures(tmp_path)
    assert (found["split"], found["pages"], found["categories"][0]["recall"]) == ("page", 16, 0)
    assert '"birds"' in found["warnings"][-1]
    assert_refused(run("evaluate", tmp_path, "--split", "site"), "no page has an http")


def test_a_held_out_file_is_matched_in_any_case_and_checked_for_copies(tmp_path, source):
    tests = write_json_lines(tmp_path / "b.jsonl", [ROWS[0], {"text": WORDS["cooking"], "label": "COOKING"}])
    found = figures(source, "--test", tests)
    assert (found["method"], found["pages"], found["accuracy"]) == ("held-out", 2, 1)
    assert "copies of 1 test page" in found["warnings"][0]


def test_the_built_in_model_on_one_category(tmp_path):
    shutil.copytree(DEMO_SITE / "kitchen", tmp_path / "food & dining")
    (category,) = figures(tmp_path, "--model", "built-in")["categories"]
    assert category["category"] == "Food & Dining"
    assert category["recall"] > 0.7


def test_the_report_keeps_text_as_text_and_links_only_to_the_web(tmp_path):
    markup = '"><script>x</script>'
    rows = [row | {"label": row["label"] + markup} for row in ROWS]
    source = write_json_lines(tmp_path / "a.jsonl", rows)
    urls = ("javascript:x()", f"https://a.test/{markup}")
    wrong = [rows[0] | {"url": url, "title": markup, "label": rows[-1]["label"]} for url in urls]
    tests = write_json_lines(tmp_path / "b.jsonl", wrong)
    figures(source, "--test", tests, "--report", tmp_path / "r.html")
    page = LexborHTMLParser((tmp_path / "r.html").read_text("utf-8"))
    assert not page.css("script, link, [src]")
    assert [link.attributes["href"][:15] for link in page.css("a")] == ["https://a.test/"]
    assert page.css_first(".mistakes td").text().startswith(markup)
    assert page.css_first(".matrix .wrong").text() == "2"
    assert page.css("svg circle")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--folds", 25], "too few different pages (24)"),
        (["--folds", 7, "--split", "site"], "only 6 sites"),
        (["--model", "built-in"], "None of the test labels"),
        (["--model", "built-in", "--folds", 3], "cross-validation"),
        (["--model", "built-in", "--no-idf"], "trains nothing"),
        (["--test", "missing.jsonl"], "no file"),
    ],
)
def test_wrong_calls(source, options, cause):
    assert_refused(run("evaluate", source, *options), cause)


def test_too_few_pages_and_a_report_over_a_source_are_refused(tmp_path, source):
    assert_refused(run("evaluate", source, "--report", source), "one of the sources")
    assert_refused(run("evaluate", write_json_lines(source, ROWS[:13])), '"cooking" has too few')
    assert_refused(run("evaluate", write_json_lines(source, ROWS[:12])), "at least two categories")


def test_a_model_that_is_cut_short_is_refused(tmp_path, source):
    model = tmp_path / "m.model"
    run("train", source, "-o", model)
    assert figures(source, "--model", model)["accuracy"] == 1
    model.write_bytes(model.read_bytes()[:-100])
    assert_refused(run("evaluate", source, "--model", model), "cut short")
