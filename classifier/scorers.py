"""From a page's vector to one number for each category. The highest is the best guess."""

from dataclasses import dataclass

import numpy as np

from classifier.arrays import Floats, Integers, unit
from classifier.weighting.vectorizer import Vector


@dataclass(frozen=True)
class Centroids:
    """One cosine for each category, on that category's own scale. Any linear classifier can be put so."""

    directions: Floats
    """Shape (features, categories), with columns of length 1."""
    scales: Floats
    offsets: Floats

    def score(self, vector: Vector) -> Floats:
        cosines = vector.values @ self.directions.take(vector.columns, axis=0)
        return cosines * self.scales + self.offsets

    @property
    def shape(self) -> tuple[int, ...]:
        return self.directions.shape

    def pull(self, vector: Vector, category: int) -> Floats:
        """How far one unit of each of the vector's columns would speak for `category`."""
        return self._pull(vector.columns, category)

    def word_evidence(self, vector: Vector, category: int) -> Floats:
        """How far each of the page's known words speaks for `category` and against the others."""
        words = vector.words
        return vector.values[words] * self._pull(vector.columns[words], category)

    def _pull(self, columns: Integers, category: int) -> Floats:
        against_mean = self.scales / -len(self.scales)
        against_mean[category] += self.scales[category]
        return self.directions.take(columns, axis=0) @ against_mean


@dataclass(frozen=True)
class Neighbours:
    """k-NN: the nearest training pages vote, each with its cosine. Their vectors are stored by column."""

    starts: Integers
    """Where each column's entries start in `pages` and `values`, and where the last one's end."""
    pages: Integers
    values: Floats
    labels: Integers
    categories: int
    voters: int

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.starts) - 1, self.categories

    def score(self, vector: Vector) -> Floats:
        """Each category's share of the vote."""
        votes = np.bincount(self.labels, self._votes(vector, *self._entries(vector)), self.categories)
        shares: Floats = votes / (votes.sum() or 1)
        return shares

    def pull(self, vector: Vector, category: int) -> Floats:
        places, pages, values = entries = self._entries(vector)
        stances = (self._votes(vector, *entries) > 0) * ((self.labels == category) - 1 / self.categories)
        return np.bincount(places, values * stances[pages], len(vector.columns)).astype(np.float64)

    def word_evidence(self, vector: Vector, category: int) -> Floats:
        return (vector.values * self.pull(vector, category))[vector.words]

    def _entries(self, vector: Vector) -> tuple[Integers, Integers, Floats]:
        """For each entry in the vector's columns: its column's place in the vector, its page and value."""
        starts = self.starts[vector.columns]
        sizes = self.starts[vector.columns + 1] - starts
        entries = np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)
        return np.repeat(np.arange(len(sizes)), sizes), self.pages[entries], self.values[entries]

    def _votes(self, vector: Vector, places: Integers, pages: Integers, values: Floats) -> Floats:
        cosines = np.bincount(pages, vector.values[places] * values, len(self.labels))
        nearest = np.argsort(-cosines, kind="stable")[: self.voters]
        votes = np.zeros(len(cosines))
        votes[nearest] = np.maximum(cosines[nearest], 0)
        return votes


@dataclass(frozen=True)
class Projected:
    """LSI: a scorer that sees each page in a few latent dimensions."""

    axes: Floats
    """Shape (features, dimensions)."""
    scorer: Centroids | Neighbours

    def __post_init__(self) -> None:
        if self.axes.shape[1] != self.scorer.shape[0]:
            raise ValueError("the axes do not fit the scorer")

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.axes), self.scorer.shape[1]

    def score(self, vector: Vector) -> Floats:
        return self.scorer.score(self._latent(vector))

    def word_evidence(self, vector: Vector, category: int) -> Floats:
        pull = self.axes[vector.columns] @ self.scorer.pull(self._latent(vector), category)
        evidence: Floats = (vector.values * pull)[vector.words]
        return evidence

    def _latent(self, vector: Vector) -> Vector:
        values = unit(vector.values @ self.axes[vector.columns])
        return vector._replace(columns=np.arange(len(values)), values=values)


Scorer = Centroids | Neighbours | Projected
"""Each has `score`, `word_evidence` and a `shape`, which is (features, categories)."""
