"""The words of a whole collection, counted once and then weighed in any way."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Self

import numpy as np
from scipy import sparse

from classifier.arrays import Flags, Floats, Integers
from classifier.page import Page
from classifier.training.vocabulary import STOP_WORDS, Matrix
from classifier.weighting.fuzzy import INPUT_SETS
from classifier.weighting.scheme import SCHEMES, Weighting
from classifier.weighting.sets import FIXED_SETS, tune_sets
from classifier.weighting.terms import count_terms

# The fuzzy engine holds a number for every rule and entry, so it is given a part at a time.
_PART = 20_000


@dataclass(frozen=True)
class TermTable:
    """Each array has one entry for each word of each page, page after page."""

    words: list[str]
    page_count: int
    rows: Integers
    columns: Integers
    counts: Floats
    inputs: Mapping[str, Floats]

    @classmethod
    def of(cls, pages: Iterable[Page]) -> Self:
        weighting = Weighting(stop_words=STOP_WORDS)
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        columns, counts, inputs = [], [], []
        for terms in map(count_terms, pages):
            found, page_counts, page_inputs = weighting.criteria(terms)
            columns.append(np.array([numbers[terms.tokens[index]] for index in found.tolist()], np.int32))
            counts.append(page_counts)
            inputs.append(page_inputs)
        return cls(
            words=list(numbers),
            page_count=len(columns),
            rows=np.repeat(np.arange(len(columns), dtype=np.int32), list(map(len, columns))),
            columns=np.concatenate(columns),
            counts=np.concatenate(counts),
            inputs={name: np.concatenate([page[name] for page in inputs]) for name in INPUT_SETS},
        )

    def only_pages(self, chosen: Flags) -> Self:
        table = self._only(chosen[self.rows])
        return replace(table, page_count=int(chosen.sum()), rows=(np.cumsum(chosen) - 1)[table.rows])

    def weigh(self, scheme: str, power_law: bool | None = None, min_pages: int = 2) -> Matrix:
        """A row for each page. A word on one page alone joins it to no other, so it is left out."""
        sets = tune_sets([self.inputs], power_law) if scheme == "afcc" else FIXED_SETS
        table = self._only(np.bincount(self.columns)[self.columns] >= min_pages)
        weights = table.counts.astype(np.float32)
        if rule_base := SCHEMES[scheme]:
            for start in range(0, len(weights), _PART):
                part = {name: values[start : start + _PART] for name, values in table.inputs.items()}
                weights[start : start + _PART] = rule_base.importance(part, sets)
        starts = np.searchsorted(table.rows, np.arange(self.page_count + 1)).astype(np.int32)
        return sparse.csr_array((weights, table.columns, starts), shape=(self.page_count, len(self.words)))

    def _only(self, kept: Flags) -> Self:
        inputs = {name: values[kept] for name, values in self.inputs.items()}
        return replace(
            self, rows=self.rows[kept], columns=self.columns[kept], counts=self.counts[kept], inputs=inputs
        )


def times_idf(matrix: Matrix) -> Matrix:
    pages = np.bincount(matrix.indices, minlength=matrix.shape[1])
    scaled = matrix.copy()
    # As in the vectorizer, a word on every page keeps a little weight.
    scaled.data *= np.maximum(np.log(matrix.shape[0] / np.maximum(pages, 1)), 0.01)[matrix.indices]
    return scaled
