"""Reasons not to give a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from classifier.arrays import Floats
from classifier.page import Page
from classifier.reading import Reading


@dataclass(frozen=True)
class Doubts:
    """Its fields are saved in the model's file, as JSON."""

    def reason(self, page: Page, readings: Sequence[Reading], logits: Floats) -> str | None:
        """`readings` has the page's own first, and then those of any linked pages."""
        if any(reading.vector.known_words for reading in readings):
            return None
        return (
            "The model knows none of the page's words."
            if readings[0].vector.all_words
            else "The page has no text."
        )
