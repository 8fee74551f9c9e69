"""Centroids for pages of any sort. A few hundred pages of a category show only some of its words."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

from classifier.arrays import Flags, Floats, Integers
from classifier.related import load_related_words
from classifier.scorers import Centroids
from classifier.training.centroids import centroids_from
from classifier.training.tying import tie_words
from classifier.training.vocabulary import Matrix
from classifier.weighting.vectorizer import Vectorizer

# Chosen by cross-validation on the training split, and on the tune rows of the news.
_DESCRIPTION_WEIGHT = 1.3
_DOUBT = 0.3
_NEAR = 0.3


class Widener:
    """To the refined centroids it adds where each word occurs, and how near it is to each description."""

    def __init__(self, categories: Sequence[str], confidences: Floats) -> None:
        """`confidences` are those of the pages' labels."""
        self._described, self._weights = _described(categories), confidences**2

    def __call__(self, vectorizer: Vectorizer, matrix: Matrix, labels: Integers, rows: Flags) -> Centroids:
        matrix, labels, page_weights = matrix[rows], labels[rows], self._weights[rows]
        ties, categories, words = tie_words(vectorizer), self._described.shape[1], vectorizer.word_count
        refined = ties.refined_centroids(matrix, labels, categories, page_weights)
        masses = matrix[:, :words].T @ (np.eye(categories)[labels] * page_weights[:, None])
        masses /= masses.sum(axis=0) / masses.sum(axis=0).mean()
        weights = refined.directions * refined.scales + _DESCRIPTION_WEIGHT * (ties.words @ self._described)
        # Each category's share of a word, less the even share. It shrinks where the word is rare.
        weights[:words] += (masses - masses.mean(axis=1)[:, None]) / (masses.sum(axis=1)[:, None] + _DOUBT)
        return centroids_from(weights, refined.offsets)


def _described(categories: Sequence[str]) -> Floats:
    """For each related word, how near it is to each category's nearest field, and to its nearest words."""
    related = load_related_words()
    descriptions = tomllib.loads(Path(__file__).with_name("categories.toml").read_text("utf-8"))
    columns = []
    for category in categories:
        rows = [related.rows(line.split()) for line in descriptions[category].splitlines()]
        fields = [related.vectors[each[each >= 0]] for each in rows]
        to_fields = (related.vectors @ normalize([field.mean(axis=0) for field in fields]).T).max(axis=1)
        to_words = np.sort(related.vectors @ np.vstack(fields).T)[:, -2:].mean(axis=1)
        columns.append(np.maximum(to_fields - 0.25, 0) + np.maximum(to_words - _NEAR, 0))
    nearness = np.column_stack(columns) / 2
    leanings: Floats = nearness - nearness.mean(axis=1, keepdims=True)
    return leanings
