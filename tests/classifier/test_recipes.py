"""Every recipe trains, is saved, and classifies without scikit-learn."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from classifier.errors import InputError
from classifier.fallback import FALLBACKS
from classifier.model_file import load_model, model_bytes
from classifier.page import Link, Page, Summary
from classifier.training.anchors import with_anchor_text
from classifier.training.fitting import fit_scorer
from classifier.training.recipe import ANCHORS, CLASSIFIERS, REDUCTIONS, WEIGHTINGS, WORDS_ONLY, Recipe
from classifier.training.reductions import most_frequent_terms
from classifier.training.train import train_model
from classifier.weighting import rules
from classifier.weighting.terms import count_terms
from classifier.weighting.vectorizer import Vector

BIRDS = "Heron nest feather beak wing egg migration flock owl sparrow"
SCORERS = [pair for pair in product(CLASSIFIERS, REDUCTIONS) if pair != ("bayes", "lsi")]
RECIPES = [
    *(
        Recipe(classifier=name, reduction=reduction, fallback=FALLBACKS[number % 3])
        for number, (name, reduction) in enumerate(SCORERS)
    ),
    *(Recipe(weighting, idf, WORDS_ONLY) for weighting, idf in product(WEIGHTINGS, (True, False))),
    *(Recipe(anchors=anchors) for anchors in ANCHORS),
]


def saved(pages, labels, recipe, path):
    linked = [page.with_links([Link(pages[row ^ 1].url, page.title)]) for row, page in enumerate(pages)]
    path.write_bytes(model_bytes(train_model(linked, labels, name="test", recipe=recipe)))
    return path


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_saved_model_classifies(labelled, recipe, tmp_path):
    model = load_model(saved(*labelled, recipe, tmp_path / "model"))
    verdict = model.classify(f"<p>{BIRDS}</p>")
    assert verdict.category == "birds"
    assert verdict.terms
    assert set(verdict.terms) <= set(BIRDS.split())
    helped = model.refine(Page(), [Summary("http://site.test/", BIRDS)])
    assert max(helped.scores or [None], key=lambda name: name and helped.scores[name]) == (
        None if recipe.fallback == "none" else "birds"
    )


def test_classifying_needs_no_scikit_learn(labelled, tmp_path):
    paths = [
        saved(*labelled, Recipe(classifier=name, reduction=reduction), tmp_path / f"{name}-{reduction}")
        for name, reduction in SCORERS
    ]
    script = (
        "import sys, skimhound\n"
        f"print(*{{skimhound.load_model(path).classify({BIRDS!r}).category for path in sys.argv[1:]}},"
        " *{'sklearn', 'scipy'} & set(sys.modules))"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, *paths], capture_output=True, text=True, check=True
    )
    assert result.stdout == "birds\n"


@pytest.mark.parametrize(("name", "reduction"), SCORERS)
def test_a_category_of_one_page_is_enough(name, reduction):
    pages = [Page(text=text) for text in ("heron nest", "heron egg", "oven flour")]
    model = train_model(
        pages, ["a", "a", "b"], name="tiny", recipe=Recipe(classifier=name, reduction=reduction)
    )
    assert model.read(pages[2]).logits.argmax() == 1


@pytest.mark.parametrize("categories", [2, 4])
@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("svm", LinearSVC(random_state=0)),
        ("bayes", MultinomialNB(alpha=0.01)),
        ("knn", KNeighborsClassifier(15, metric="cosine", weights=lambda distances: 1 - distances)),
    ],
)
def test_scorers_guess_as_scikit_learn_does(name, peer, categories):
    random = np.random.default_rng(0)
    matrix = sparse.csr_array(normalize(random.random((340, 30)) * (random.random((340, 30)) < 0.4)))
    labels = random.integers(categories, size=300)
    scorer = fit_scorer(matrix[:300], labels, categories, Recipe(classifier=name))
    vectors = [
        Vector(np.flatnonzero(row), row[row > 0], 1, 1, np.zeros(1, int)) for row in matrix[300:].toarray()
    ]
    expected = peer.fit(matrix[:300], labels).predict(matrix[300:])
    assert [scorer.score(vector).argmax() for vector in vectors] == expected.tolist()


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"classifier": "bayes", "reduction": "lsi"}, "negative"),
        ({"dimensions": 5}, "reduction"),
        ({"weighting": "x"}, "Unknown"),
    ],
)
def test_what_cannot_work_is_refused(choices, cause):
    with pytest.raises(InputError, match=cause):
        Recipe(**choices)


def test_mft_goes_by_rank_then_count_then_weight():
    pages = [[0.9, 0, 0, 0.8, 0], [0, 0.5, 0, 0.4, 0], [0, 0.5, 0, 0.4, 0], [0, 0, 1.0, 0.4, 0]]
    assert most_frequent_terms(sparse.csr_array(pages)).tolist() == [1, 2, 0, 3]


def test_reductions_keep_as_many_dimensions_as_asked(labelled):
    mft, lsi = (
        train_model(*labelled, name=name, recipe=Recipe(reduction=name, dimensions=6))
        for name in ("mft", "lsi")
    )
    assert len(mft.vectorizer.keys) == lsi.scorer.axes.shape[1] == 6


def test_fcc_has_31_rules_and_the_papers_example():
    assert len(rules.FCC.rules) == 31
    assert (
        {"title": "high", "frequency": "low", "emphasis": "low", "position": "standard"},
        "low",
    ) in rules.FCC.rules


@pytest.mark.parametrize(
    ("variant", "title", "text"),
    [
        ("a1", "Heron", "Visit my lake now click wader"),
        ("a2", "Heron", "Visit now click wader"),
        ("a3", "Heron", "Visit my lake now wader"),
        ("b1", "Heron click wader", "Visit my lake now"),
        ("b2", "Heron click wader", "Visit now"),
        ("b3", "Heron wader", "Visit my lake now"),
    ],
)
def test_anchor_variants(variant, title, text):
    heron = Page("http://a.test/", "Heron", "Visit my lake now").with_links(
        [Link("http://b.test/", "my lake")]
    )
    lake = Page("http://b.test/").with_links([Link("http://a.test/", "click wader")])
    page, _ = with_anchor_text([heron, lake], variant)
    assert (page.title, page.text) == (title, text)


def test_anchors_count_on_a_page_too_long_to_read_whole():
    pages = [
        Page("http://a.test/", text="word " * 20_000),
        Page().with_links([Link("http://a.test/", "wader")]),
    ]
    assert "wader" in count_terms(with_anchor_text(pages, "a1")[0]).tokens


def test_anchors_need_links(labelled):
    with pytest.raises(InputError, match="link to one another"):
        train_model(*labelled, name="test", recipe=Recipe(anchors="b1"))
