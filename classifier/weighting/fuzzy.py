"""A fuzzy inference engine that weighs all of a page's terms at once.

AND is the minimum. Consequents are scaled by product and summed, so the centre of mass has a closed form.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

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
# A ramp rises from 0 to 1 between two neighbouring sets. The last one is always 1, whatever its input.
_RAMP_INPUTS = ("title", "frequency", "frequency", "emphasis", "emphasis", "position", "position")
_DEGREES_FROM_RAMPS = np.array(
    [
        [-1, 0, 0, 0, 0, 0, 1],  # title: low
        [1, 0, 0, 0, 0, 0, 0],  # high
        [0, -1, 0, 0, 0, 0, 1],  # frequency: low
        [0, 1, -1, 0, 0, 0, 0],  # medium
        [0, 0, 1, 0, 0, 0, 0],  # high
        [0, 0, 0, -1, 0, 0, 1],  # emphasis: low
        [0, 0, 0, 1, -1, 0, 0],  # medium
        [0, 0, 0, 0, 1, 0, 0],  # high
        [0, 0, 0, 0, 0, -1, 1],  # position: standard
        [0, 0, 0, 0, 0, 1, 0],  # preferential
        [0, 0, 0, 0, 0, 0, 1],  # any value
    ],
    np.float64,
)


def memberships(inputs: Mapping[str, Floats], sets: Mapping[str, Breakpoints]) -> Floats:
    """A row of degrees for each input set, in the order of `INPUT_SETS`, and a last row of ones.

    A criterion has two sets (two breakpoints) or three (four), whose degrees sum to 1.
    """
    ends, slopes = _ramps(tuple([sets[name] for name in INPUT_SETS]))
    ramps = np.array([inputs[name] for name in _RAMP_INPUTS], np.float64)
    ramps -= ends
    ramps *= slopes
    ramps += 1
    np.minimum(np.maximum(ramps, 0.0, out=ramps), 1.0, out=ramps)
    degrees: Floats = _DEGREES_FROM_RAMPS @ ramps
    return degrees


@lru_cache(maxsize=64)
def _ramps(sets: tuple[Breakpoints, ...]) -> tuple[Floats, Floats]:
    """Columns of where each ramp reaches 1, and of how steeply it gets there."""
    starts, ends = np.concatenate([*sets, (-1.0, -1.0)]).reshape(-1, 2).T
    # Tuned breakpoints can coincide, and the ramp is then a step.
    return ends[:, None], 1 / np.maximum(ends - starts, 1e-100)[:, None]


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
        strengths = np.minimum.reduce(memberships(inputs, sets).take(self._premises, axis=0))
        moment, area = self._moments_and_areas @ strengths
        importance: Floats = moment / area
        return importance


def _moment_and_area(a: float, b: float, c: float, d: float) -> tuple[float, float]:
    return ((c * c + c * d + d * d) - (a * a + a * b + b * b)) / 6, (c + d - a - b) / 2
