"""A weighting: which tokens are terms, and how much each weighs in a page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from classifier.arrays import Flags, Floats, Integers
from classifier.weighting import rules
from classifier.weighting.fuzzy import Breakpoints, RuleBase
from classifier.weighting.sets import FIXED_SETS
from classifier.weighting.terms import Terms
from classifier.weighting.tokens import is_word

SCHEMES: Mapping[str, RuleBase | None] = {
    "afcc": rules.EFCC,
    "efcc": rules.EFCC,
    "addfcc": rules.ADDFCC,
    "fcc": rules.FCC,
    **rules.ONE_CRITERION,
    "tf": None,
}
"""AFCC is EFCC with sets that are tuned to the training pages."""


@dataclass(frozen=True)
class Weighting:
    scheme: str = "afcc"
    stop_words: frozenset[str] = frozenset()
    sets: Mapping[str, Breakpoints] = field(default_factory=lambda: FIXED_SETS)

    def criteria(
        self, terms: Terms, known: Flags | None = None
    ) -> tuple[Integers, Floats, dict[str, Floats]]:
        """`known` marks tokens that are sure to be terms, which saves testing each."""
        tokens, stop_words = terms.tokens, self.stop_words
        kept = np.zeros(len(tokens), bool) if known is None else known.copy()
        others = np.flatnonzero(~kept)
        kept[others] = [
            token not in stop_words and is_word(token) for token in map(tokens.__getitem__, others.tolist())
        ]
        return terms.criteria(kept)

    def weigh(self, terms: Terms, known: Flags | None = None) -> tuple[Integers, Floats]:
        """The page's terms, as indexes into its tokens, and their weights before IDF."""
        found, counts, inputs = self.criteria(terms, known)
        rule_base = SCHEMES[self.scheme]
        return found, rule_base.importance(inputs, self.sets) if rule_base else counts

    def to_dict(self) -> dict[str, Any]:
        return {"scheme": self.scheme, "stop_words": sorted(self.stop_words), "sets": dict(self.sets)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        if data["scheme"] not in SCHEMES:
            raise ValueError(f"unknown weighting {data['scheme']!r}")
        sets = {name: tuple(map(float, data["sets"][name])) for name in FIXED_SETS}
        return cls(data["scheme"], frozenset(data["stop_words"]), sets)
