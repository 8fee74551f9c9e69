"""Fit the scorer that a recipe names. scikit-learn's classifiers are kept as their arrays alone."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from classifier.arrays import Integers
from classifier.scorers import Centroids, Neighbours, Projected, Scorer
from classifier.training.centroids import centroids_from, plain_centroids, refined_centroids
from classifier.training.recipe import Recipe
from classifier.training.reductions import latent_axes
from classifier.training.vocabulary import Matrix

_MAX_VOTERS = 15
# The usual 1 suits counts, and would drown the values of vectors of length 1.
_SMOOTHING = 0.01


def fit_scorer(matrix: Matrix, labels: Integers, categories: int, recipe: Recipe) -> Scorer:
    fit = _FITTERS[recipe.classifier]
    if recipe.reduction != "lsi":
        return fit(matrix, labels, categories)
    axes = latent_axes(matrix, recipe.kept_dimensions)
    return Projected(axes, fit(sparse.csr_array(normalize(matrix @ axes)), labels, categories))


def _fit_neighbours(matrix: Matrix, labels: Integers, categories: int) -> Neighbours:
    by_column = matrix.tocsc()
    voters = min(_MAX_VOTERS, round(len(labels) ** 0.5))
    return Neighbours(by_column.indptr, by_column.indices, by_column.data, labels, categories, voters)


def _fit_svm(matrix: Matrix, labels: Integers, categories: int) -> Centroids:
    if len(set(labels.tolist())) < 2:  # A fold may hold one category alone, and has no margin to find.
        return plain_centroids(matrix, labels, categories)
    svm = LinearSVC(random_state=0).fit(matrix, labels)
    # For two categories there is one row, which speaks for the second.
    signs = np.array([-1, 1]) if len(svm.classes_) == 2 else 1
    weights, offsets = np.zeros((matrix.shape[1], categories)), np.full(categories, -1.0)
    weights[:, svm.classes_], offsets[svm.classes_] = svm.coef_.T * signs, svm.intercept_ * signs
    return centroids_from(weights, offsets)


def _fit_bayes(matrix: Matrix, labels: Integers, categories: int) -> Centroids:
    sizes = np.maximum(np.bincount(labels, minlength=categories), _SMOOTHING)
    bayes = MultinomialNB(alpha=_SMOOTHING, class_prior=sizes / sizes.sum())
    bayes.partial_fit(matrix, labels, classes=np.arange(categories))
    # What a word adds to every category alike decides nothing, and would use up the file's precision.
    return centroids_from(
        (bayes.feature_log_prob_ - bayes.feature_log_prob_.mean(axis=0)).T, bayes.class_log_prior_
    )


_FITTERS: dict[str, Callable[[Matrix, Integers, int], Centroids | Neighbours]] = {
    "centroid": plain_centroids,
    "refined": refined_centroids,
    "knn": _fit_neighbours,
    "svm": _fit_svm,
    "bayes": _fit_bayes,
}
