"""The fitted numbers of relevance and ranking. `python -m tools.fit_topics` writes their file."""

import json
from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Any, NamedTuple, Self

import numpy as np

from classifier.arrays import Floats

WEIGHTS_FILE = "weights.json"

Linear = Mapping[str, float]
"""A logistic regression: a coefficient for each input, by name."""


class Network(NamedTuple):
    """A logistic regression with one hidden layer. It takes its inputs by name."""

    inputs: tuple[str, ...]
    hidden: Floats
    """Shape (inputs, units)."""
    biases: Floats
    outputs: Floats
    constant: float

    def logits(self, columns: Mapping[str, Floats]) -> Floats:
        table = np.array([columns[name] for name in self.inputs], np.float32).T
        logits: Floats = np.maximum(table @ self.hidden + self.biases, 0) @ self.outputs + self.constant
        return logits

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        hidden, biases, outputs = (
            np.array(data[name], np.float32) for name in ("hidden", "biases", "outputs")
        )
        return cls(tuple(data["inputs"]), hidden, biases, outputs, data["constant"])


class Weights(NamedTuple):
    linear: Mapping[str, Linear]
    pages: tuple[Network, ...]
    """One for each round in which a revision grows the topic's centroid."""
    queue: Network | None

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        queue = Network.from_dict(data["queue"]) if data["queue"] else None
        return cls(data["linear"], tuple(map(Network.from_dict, data["pages"])), queue)


@cache
def load_weights() -> Weights:
    return Weights.from_dict(json.loads((resources.files("classifier.topic") / WEIGHTS_FILE).read_bytes()))


def weighed(coefficients: Linear, inputs: Mapping[str, Any]) -> Any:
    """The sum over these inputs, which are numbers or arrays. One without a coefficient does not count."""
    return sum(coefficients[name] * value for name, value in inputs.items() if name in coefficients)
