"""Floors on real corpora."""

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from benchmarks.corpora import page_of, read_rows
from classifier.training.centroids import plain_centroids
from classifier.training.recipe import Recipe
from classifier.training.vocabulary import fit_vectorizer, stack
from classifier.weighting.terms import count_terms

pytestmark = pytest.mark.usefixtures("corpora")


def test_plain_centroids_on_afcc_beat_tf_idf_on_webkb():
    rows = [row for row in read_rows("webkb") if row["label"] in ("student", "faculty", "course", "project")]
    terms = [count_terms(page_of(row)) for row in rows]
    labels = np.unique([row["label"] for row in rows], return_inverse=True)[1]
    accuracy = {}
    for weighting in ("afcc", "tf"):
        right = 0
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(rows, labels):
            vectorizer = fit_vectorizer([terms[row] for row in train], Recipe(weighting, blocks={"words": 1}))
            matrix = stack(map(vectorizer.vectorize, terms), len(vectorizer.keys))
            centroids = plain_centroids(matrix[train], labels[train], 4)
            right += ((matrix[test] @ centroids.directions).argmax(axis=1) == labels[test]).sum()
        accuracy[weighting] = right / len(rows)
    assert accuracy["afcc"] >= 0.87 and accuracy["afcc"] > accuracy["tf"]
