"""Floors on samples of real corpora, a little below what they reach."""

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from benchmarks.corpora import page_of, read_rows
from benchmarks.languages import by_language, figures
from benchmarks.text_corpora import LONG_PAGE, kept_share, labelled_pages, manual_pages, score
from classifier.evaluation.metrics import accuracy, answered_share, expected_calibration_error
from classifier.evaluation.predicting import predict
from classifier.html.parsing import parse_html
from classifier.page import Page
from classifier.training.centroids import plain_centroids
from classifier.training.recipe import Recipe
from classifier.training.train import train_model
from classifier.training.vocabulary import fit_vectorizer, stack
from classifier.urls import normalize_url
from classifier.weighting.terms import count_terms

pytestmark = pytest.mark.usefixtures("corpora")


def test_plain_centroids_on_afcc_beat_tf_idf_on_webkb():
    rows = [row for row in read_rows("webkb") if row["label"] in ("student", "faculty", "course", "project")]
    terms = [count_terms(page_of(row)) for row in rows]
    labels = np.unique([row["label"] for row in rows], return_inverse=True)[1]
    right_share = {}
    for weighting in ("afcc", "tf"):
        right = 0
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(rows, labels):
            vectorizer = fit_vectorizer([terms[row] for row in train], Recipe(weighting, blocks={"words": 1}))
            matrix = stack(map(vectorizer.vectorize, terms), len(vectorizer.keys))
            centroids = plain_centroids(matrix[train], labels[train], 4)
            right += ((matrix[test] @ centroids.directions).argmax(axis=1) == labels[test]).sum()
        right_share[weighting] = right / len(rows)
    assert right_share["afcc"] >= 0.87 and right_share["afcc"] > right_share["tf"]


def trained(rows):
    return train_model(list(map(page_of, rows)), labels_of(rows), name="sample")


def labels_of(rows):
    return [row["label"] for row in rows]


def test_the_default_recipe_holds_on_a_university_it_never_saw():
    rows = read_rows("webkb")
    model = trained([row for row in rows if row["group"] != "cornell"][::5])
    test = [row for row in rows if row["group"] == "cornell"]
    assert accuracy(predict(model, list(map(page_of, test))), labels_of(test)) >= 0.75


def test_the_default_recipe_holds_on_the_wiki_by_text_and_by_links_alone():
    rows = read_rows("wiki")
    model = trained([row for row in rows if row["label"] and row["split"] == "train"])
    test = [row for row in rows if row["label"] and row["split"] == "test"][::8]
    pages = list(map(page_of, test))
    assert accuracy(predict(model, pages), labels_of(test)) >= 0.82
    blank = [Page().with_links(link._replace(anchor="") for link in page.links) for page in pages]
    probed = {link.url for page in blank for link in model.classify_page(page).wanted_links[:5]}
    linked = [page_of(row) for row in rows if normalize_url(row["url"]) in probed]
    assert accuracy(predict(model, blank, linked), labels_of(test)) >= 0.53


def test_five_examples_a_category_are_useful():
    rows = read_rows("topics")
    names = ("Health", "Travel", "Games", "Religion", "Food & Dining")
    few = [
        row
        for name in names
        for row in [row for row in rows if (row["label"], row["split"]) == (name, "train")][:5]
    ]
    test = [row for row in rows if row["label"] in names and row["split"] == "test"]
    assert accuracy(predict(trained(few), list(map(page_of, test))), labels_of(test)) >= 0.68


def test_the_built_in_model_is_accurate_and_calibrated(built_in):
    test = [row for row in read_rows("topics") if row["split"] == "test"]
    verdicts, labels = predict(built_in, list(map(page_of, test))), labels_of(test)
    assert accuracy(verdicts, labels) >= 0.76 and accuracy(verdicts, labels, top=3) >= 0.93
    assert expected_calibration_error(verdicts, labels) <= 0.06 and answered_share(verdicts) >= 0.9


def test_the_built_in_model_holds_in_other_languages(built_in):
    news = [figures(built_in, rows) for rows in by_language("news", "test").values()]
    assert np.mean([row["right"] for row in news]) >= 0.68 and min(row["right"] for row in news) >= 0.55
    assert min(row["named"] for row in news) >= 0.98


def test_menus_and_banners_do_not_drown_modern_pages(built_in):
    rows = read_rows("modern")
    whole = [built_in.classify(row["html"], row["url"]) for row in rows]
    by_text = [built_in.classify_page(Page(row["url"], text=row["main_text"])).best_guess for row in rows]
    assert accuracy(whole, by_text) >= 0.88 and answered_share(whole) >= 0.9


def test_the_main_text_holds_on_hosts_that_were_not_fitted():
    pages = list(labelled_pages(reported=True))
    for name, floor in {"daniel": 0.88, "magic": 0.77, "trafilatura": 0.9, "modern": 0.86}.items():
        rows = [row for row in pages if row["set"] == name]
        assert score([parse_html(row["html"]).text for row in rows], rows) >= floor, name


def test_the_long_pages_of_a_manual_stay_whole():
    rows = [row for row in manual_pages("PostgreSQL", 100) if sum(map(len, row["passages"])) >= LONG_PAGE]
    assert (
        np.mean([kept_share(parse_html(row["html"]).text, row["passages"]) >= 0.95 for row in rows]) >= 0.97
    )
