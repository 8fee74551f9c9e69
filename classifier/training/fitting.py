"""Fit the scorer that a recipe names."""

from classifier.arrays import Integers
from classifier.scorers import Centroids
from classifier.training.centroids import plain_centroids, refined_centroids
from classifier.training.recipe import Recipe
from classifier.training.vocabulary import Matrix

_FITTERS = {"centroid": plain_centroids, "refined": refined_centroids}


def fit_scorer(matrix: Matrix, labels: Integers, categories: int, recipe: Recipe) -> Centroids:
    return _FITTERS[recipe.classifier](matrix, labels, categories)
