"""A fuzzy inference engine that weighs all of a page's terms at once.

AND is the minimum. Consequents are scaled by product and summed, so the centre of mass has a closed form.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from classifier.arrays import Floats

Breakpoints = tuple[float, ...]

INPUT_SETS = {
    "title": ("low", "high"),
    "frequency": ("low", "medium", "high"),
    "emphasis": ("low", "medium", "high"),
    "position": ("standard", "preferential"),
}
OUTPUT_SETS = {
    "no": (0, 0, 1 / 9, 2 / 9),
    "low": (1 / 9, 2 / 9, 3 / 9, 4 / 9),
    "medium": (3 / 9, 4 / 9, 5 / 9, 6 / 9),
    "high": (5 / 9, 6 / 9, 7 / 9, 8 / 9),
    "very-high": (7 / 9, 8 / 9, 1, 1),
}
_ALL_SETS = [(criterion, name) for criterion, names in INPUT_SETS.items() for name in names]
_ANY = len(_ALL_SETS)


def memberships(values: Floats, breakpoints: Breakpoints) -> list[Floats]:
    """The degrees of each value in two sets (two breakpoints) or three (four). They sum to 1."""
    above_low = _ramp(values, breakpoints[0], breakpoints[1])
    if len(breakpoints) == 2:
        return [1 - above_low, above_low]
    high = _ramp(values, breakpoints[2], breakpoints[3])
    return [1 - above_low, above_low - high, high]


def _ramp(values: Floats, start: float, end: float) -> Floats:
    if end <= start:  # Tuned breakpoints can coincide, and the ramp is then a step.
        return (values >= end).astype(np.float64)
    return np.interp(values, (start, end), (0.0, 1.0))


class RuleBase:
    """Rules from a table: a row is title, frequency, emphasis, position and importance; "-" is any value."""

    def __init__(self, table: str) -> None:
        rows = [line.split() for line in table.strip().splitlines()]
        self.rules: Sequence[tuple[dict[str, str], str]] = [
            ({key: name for key, name in zip(INPUT_SETS, row[:-1], strict=True) if name != "-"}, row[-1])
            for row in rows
        ]
        premises = [[_ALL_SETS.index(premise) for premise in inputs.items()] for inputs, _ in self.rules]
        width = max(map(len, premises))
        self._premises = np.array([row + [_ANY] * (width - len(row)) for row in premises]).T
        self._moments_and_areas = np.array([_moment_and_area(*OUTPUT_SETS[name]) for _, name in self.rules]).T

    def importance(self, inputs: Mapping[str, Floats], sets: Mapping[str, Breakpoints]) -> Floats:
        """`inputs` has one array of values from 0 to 1 for each criterion, with one value for each term."""
        degrees = [row for name in INPUT_SETS for row in memberships(inputs[name], sets[name])]
        strengths = np.array([*degrees, np.ones_like(degrees[0])])[self._premises].min(axis=0)
        moment, area = self._moments_and_areas @ strengths
        importance: Floats = moment / area
        return importance


def _moment_and_area(a: float, b: float, c: float, d: float) -> tuple[float, float]:
    return ((c * c + c * d + d * d) - (a * a + a * b + b * b)) / 6, (c + d - a - b) / 2
