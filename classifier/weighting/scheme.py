"""A weighting: which tokens are terms, and how much each weighs in a page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from classifier.arrays import Flags, Floats, Integers
from classifier.weighting import rules
from classifier.weighting.fuzzy import Breakpoints, RuleBase
from classifier.weighting.hashing import KeyTable, hashes_of
from classifier.weighting.sets import FIXED_SETS
from classifier.weighting.terms import Terms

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
        self, terms: Terms, left_out: Flags | bool = False
    ) -> tuple[Integers, Floats, dict[str, Floats]]:
        return terms.criteria(terms.is_word & ~(self.are_stop_words(terms.hashes) | left_out))

    def are_stop_words(self, hashes: Integers) -> Flags:
        return self._stop_table.places_of(hashes) >= 0

    def weigh(self, terms: Terms, left_out: Flags | bool = False) -> tuple[Integers, Floats]:
        """The page's terms, as indexes into its tokens, and their weights before IDF.

        `left_out` marks the tokens that are stop words of the page's own language.
        """
        found, counts, inputs = self.criteria(terms, left_out)
        rule_base = SCHEMES[self.scheme]
        return found, rule_base.importance(inputs, self.sets) if rule_base else counts

    @cached_property
    def _stop_table(self) -> KeyTable:
        return KeyTable(hashes_of(self.stop_words))

    def to_dict(self) -> dict[str, Any]:
        return {"scheme": self.scheme, "stop_words": sorted(self.stop_words), "sets": dict(self.sets)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        if data["scheme"] not in SCHEMES:
            raise ValueError(f"unknown weighting {data['scheme']!r}")
        sets = {name: tuple(map(float, data["sets"][name])) for name in FIXED_SETS}
        return cls(data["scheme"], frozenset(data["stop_words"]), sets)
