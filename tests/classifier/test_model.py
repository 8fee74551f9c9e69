import io
import json
import random
import zipfile
from importlib import resources

import pytest

from classifier.errors import InputError, ModelError
from classifier.html.parsing import parse_html
from classifier.model_file import BUILT_IN_FILE, load_model, model_bytes
from classifier.page import Page, Summary
from classifier.related import RELATED_FILE
from classifier.training.train import train_model

GALLERY = parse_html(
    "<nav><a href=/menu><img></a></nav><a href=/a><img></a><a href=/a.jpg><img></a><a href=/b><img></a>",
    "http://site.test/",
)


def test_a_verdict_names_the_category_its_rivals_and_the_deciding_words(small_model):
    verdict = small_model.classify("<title>The Heron</title><p>A nest, an egg and a feather.", url="name")
    assert (verdict.category, verdict.method, verdict.reason, verdict.model) == (
        "birds",
        "text",
        None,
        "small",
    )
    assert verdict.score + sum(other.score for other in verdict.alternatives) == pytest.approx(1, abs=1e-3)
    assert set(verdict.terms) == {"Heron", "nest", "egg", "feather"}
    assert json.loads(json.dumps(verdict.to_dict()))["url"] == "name"


def test_text_without_spaces_is_classified(small_model):
    assert small_model.classify("<p>特急列車は駅の改札に".encode()).category == "鉄道"


def test_a_thin_page_asks_for_its_links_and_is_refined_by_them(small_model):
    first = small_model.classify_page(GALLERY)
    assert first.category is None and first.reason
    assert [link.url.removeprefix("http://site.test") for link in first.wanted_links] == ["/a", "/b"]
    summaries = [
        Summary("http://site.test/a", "Garlic sauce"),
        Summary("http://site.test/b", headings=("Dough",)),
    ]
    final = small_model.refine(GALLERY, summaries)
    assert (final.category, final.method, final.wanted_links) == ("cooking", "links", ())
    assert "Garlic" in final.terms


def test_refining_is_final_even_with_no_summaries(small_model):
    final = small_model.refine(GALLERY, [])
    assert (final.category, final.method, final.wanted_links) == (None, "text", ())


def test_a_long_page_of_unknown_words_wastes_no_probes(small_model):
    words = " ".join(f"q{a}{b}" for a in "abcdefghij" for b in "abcdefghij")
    verdict = small_model.classify(f"<p>{words}<a href=http://a.test>x</a>")
    assert (verdict.category, verdict.wanted_links) == (None, ())


def test_one_page_a_category_is_enough_to_train():
    model = train_model(
        [Page(text="heron nest"), Page(text="garlic sauce")], ["birds", "cooking"], name="tiny"
    )
    assert model.classify("garlic").best_guess == "cooking"


@pytest.mark.parametrize(("text", "labels", "cause"), [("heron", "aa", "only 'a'"), ("", "ab", "no words")])
def test_training_names_what_is_missing(text, labels, cause):
    with pytest.raises(InputError, match=cause):
        train_model([Page(text=text)] * 2, list(labels), name="x")


def test_a_saved_model_gives_the_same_verdicts(small_model, labelled, tmp_path):
    (tmp_path / "m").write_bytes(model_bytes(small_model))
    loaded = load_model(tmp_path / "m")
    for page in labelled[0]:
        assert loaded.classify_page(page).scores == pytest.approx(
            small_model.classify_page(page).scores, abs=0.005
        )


def test_a_cut_model_file_is_refused(small_model, tmp_path):
    data = model_bytes(small_model)
    for size in random.Random(0).sample(range(len(data)), 30):
        (tmp_path / "m").write_bytes(data[:size])
        with pytest.raises(ModelError, match=r"cut short|not a Skimhound model"):
            load_model(tmp_path / "m")


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 99}, "newer version"), ({"categories": ["a"]}, "damaged"), ({"lexicon": "a"}, "damaged")],
)
def test_an_altered_model_file_is_refused(small_model, tmp_path, change, cause):
    with (
        zipfile.ZipFile(io.BytesIO(model_bytes(small_model))) as source,
        zipfile.ZipFile(tmp_path / "m", "w") as copy,
    ):
        for name in source.namelist():
            data = source.read(name)
            copy.writestr(name, json.dumps(json.loads(data) | change) if name == "model.json" else data)
    with pytest.raises(ModelError, match=cause):
        load_model(tmp_path / "m")


def test_the_built_in_model_is_small_and_knows_its_subjects(built_in):
    files = [resources.files("classifier") / name for name in (BUILT_IN_FILE, RELATED_FILE)]
    assert sum(len(file.read_bytes()) for file in files) <= 10_000_000
    assert len(built_in.categories) == 23
    assert (
        built_in.classify("<title>Malaria vaccine</title><p>Doctors give patients three doses.").category
        == "Health"
    )


def test_a_word_that_no_training_page_has_counts_through_related_words():
    texts = ["heron nest feather", "owl wing beak", "garlic sauce butter", "oven flour dough"]
    model = train_model([Page(text=text) for text in texts], ["birds"] * 2 + ["cooking"] * 2, name="few")
    assert [model.classify(word).best_guess for word in ("pigeons eagle", "baking pastry")] == [
        "birds",
        "cooking",
    ]


def test_a_title_that_says_nothing_gives_way_to_linked_pages(built_in):
    page = parse_html("<title>Home</title><a href=/a><img></a>", "http://site.test/")
    assert (
        built_in.refine(page, [Summary("http://site.test/a", "Lemon cake recipe")]).category
        == "Food & Dining"
    )
