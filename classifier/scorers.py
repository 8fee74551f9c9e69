"""From a page's vector to one number for each category. The highest is the best guess."""

from dataclasses import dataclass

from classifier.arrays import Floats
from classifier.weighting.vectorizer import Vector


@dataclass(frozen=True)
class Centroids:
    """One cosine for each category, on that category's own scale."""

    directions: Floats
    """Shape (features, categories), with columns of length 1."""
    scales: Floats
    offsets: Floats

    def score(self, vector: Vector) -> Floats:
        cosines = vector.values @ self.directions.take(vector.columns, axis=0)
        return cosines * self.scales + self.offsets

    def word_evidence(self, vector: Vector, category: int) -> Floats:
        """How far each of the page's known words speaks for `category` and against the others."""
        rows = self.directions.take(vector.columns[: vector.known_words], axis=0) * self.scales
        evidence: Floats = vector.values[: vector.known_words] * (rows[:, category] - rows.mean(axis=1))
        return evidence
