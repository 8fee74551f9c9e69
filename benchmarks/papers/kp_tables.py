"""[KP] Tables I and II: TF-IDF on the seven WebKB categories, by the text alone and with linked pages."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from benchmarks.corpora import page_of, read_rows
from benchmarks.papers import published
from classifier.abstention import Abstention
from classifier.calibration import Calibration
from classifier.fallback import Fallback
from classifier.model import HeldOut, Model
from classifier.page import Page, Summary
from classifier.training.centroids import class_means
from classifier.training.fitting import fit_scorer
from classifier.training.recipe import WORDS_ONLY, Recipe
from classifier.training.vocabulary import fit_vectorizer, stack
from classifier.urls import normalize_url
from classifier.weighting.terms import count_terms

_RECIPE = Recipe("tf", blocks=WORDS_ONLY, fallback="paper")
_CLASSIFIERS = ("knn", "svm", "bayes", "centroid")
_UNSEEN_SHARE = 0.2


def kp_table() -> Iterator[list[str]]:
    """The paper lists all pages as training pages, and tests on 100. We also test on unseen pages."""
    rows = read_rows("webkb")
    pages = [page_of(row) for row in rows]
    labels = np.unique([row["label"] for row in rows], return_inverse=True)[1]
    summaries = {url: page.summary(url) for page in pages if (url := normalize_url(page.url))}
    order = np.random.default_rng(0).permutation(len(pages))
    unseen = round(_UNSEEN_SHARE * len(pages))
    yield [
        "Test pages",
        "Classifier",
        "Table",
        "Accuracy",
        "Precision",
        "Recall",
        "F",
        "Accuracy, links for all",
    ]
    for title, train, test in (
        ("100 seen", order, order[:100]),
        (f"{unseen:,} unseen", order[unseen:], order[:unseen]),
    ):
        for name, model in _models([pages[row] for row in train], labels[train]):
            by_text, by_trigger, by_links = np.array(
                [_guesses(model, pages[row], summaries) for row in test]
            ).T
            for table, guesses in (("I", by_text), ("II", by_trigger)):
                measures = precision_recall_fscore_support(
                    labels[test], guesses, average="weighted", zero_division=0
                )
                cells = [f"{value:.3f}" for value in (np.mean(guesses == labels[test]), *measures[:3])]
                if paper := published.KP[table].get(name):
                    cells = [f"{ours} ({theirs:.3f})" for ours, theirs in zip(cells, paper, strict=True)]
                always = f"{np.mean(by_links == labels[test]):.3f}" if table == "II" else ""
                yield [title, name, table, *cells, always]


def _models(pages: list[Page], labels: np.ndarray) -> Iterator[tuple[str, Model]]:
    """Only best guesses count here, so the models share one matrix and are not calibrated."""
    terms, count = [count_terms(page) for page in pages], labels.max() + 1
    vectorizer = fit_vectorizer(terms, _RECIPE)
    matrix = stack(map(vectorizer.vectorize, terms), len(vectorizer.keys))
    categories, means = tuple(map(str, range(count))), class_means(matrix, labels, count)
    for name in _CLASSIFIERS:
        scorer = fit_scorer(matrix, labels, count, replace(_RECIPE, classifier=name))
        yield (
            name,
            Model(
                name,
                categories,
                vectorizer,
                scorer,
                means,
                Calibration(),
                Fallback("paper"),
                Abstention(),
                HeldOut(),
            ),
        )


def _guesses(model: Model, page: Page, summaries: dict[str, Summary]) -> tuple[int, int, int]:
    """By the text; with linked pages if the paper's trigger fires; and with them in any case."""
    own = model.read(page)
    linked = [summaries[link.url] for link in page.links if link.url in summaries]
    by_text = int(own.logits.argmax())
    by_links = int(model.fallback.combine(page, own, linked, model.read)[1].argmax()) if linked else by_text
    return (
        by_text,
        by_links if model.fallback.wanted_links(page, own, model.plain_centroids) else by_text,
        by_links,
    )
