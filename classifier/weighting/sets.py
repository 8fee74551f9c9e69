"""The breakpoints of the input sets: the fixed ones, and AFCC's tuning of them to a corpus."""

from collections.abc import Mapping, Sequence

import numpy as np

from classifier.arrays import Floats
from classifier.weighting.fuzzy import Breakpoints

FIXED_SETS: Mapping[str, Breakpoints] = {
    "title": (1 / 3, 2 / 3),
    "frequency": (0.2, 0.4, 0.6, 0.8),
    "emphasis": (0.05, 0.15, 0.55, 0.75),
    "position": (1 / 3, 2 / 3),
}
_LOW = 0.2
_POWER_LAW_SHARE = 0.55
# Percentiles: of the values above `_LOW` under a power law, and of all values otherwise.
_PERCENTILES = {
    "frequency": ((25, 50, 75), (20, 40, 60, 80)),
    "emphasis": ((50, 75, 87.5), (5, 15, 55, 75)),
}


def tune_sets(pages: Sequence[Mapping[str, Floats]], power_law: bool | None = None) -> dict[str, Breakpoints]:
    """Tune on the non-zero inputs of `pages`. A criterion that none of them has keeps its fixed sets.

    `power_law` forces one branch of the tuning; without it, the values decide.
    """
    sets = dict(FIXED_SETS)
    for criterion, (skewed, uniform) in _PERCENTILES.items():
        values = nonzero_values(pages, criterion)
        if not values.size:
            continue
        if follows_power_law(values) if power_law is None else power_law:
            sets[criterion] = (_LOW, *np.percentile(values[values > _LOW], skewed).tolist())
        else:
            sets[criterion] = tuple(np.percentile(values, uniform).tolist())
    if (titles := nonzero_values(pages, "title")).size:
        sets["title"] = (float(titles.min()), float(np.median(titles)))
    return sets


def nonzero_values(pages: Sequence[Mapping[str, Floats]], criterion: str) -> Floats:
    return np.concatenate([inputs[criterion][inputs[criterion] > 0] for inputs in pages])


def follows_power_law(values: Floats) -> bool:
    return bool(np.mean(values < _LOW) > _POWER_LAW_SHARE)
