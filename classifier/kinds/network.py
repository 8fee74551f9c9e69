"""The fitted model of kinds. `python -m tools.fit_kinds` writes its file."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self, get_args

import numpy as np

from classifier.arrays import Floats, softmax
from classifier.kinds.inputs import Inputs
from classifier.verdict import Kind

KINDS: tuple[Kind, ...] = get_args(Kind)
WEIGHTS_FILE = Path(__file__).with_name("weights.npz")

Vocabulary = Mapping[str, Mapping[str, int]]
"""For each place where words stand, their rows in the table of weights."""

_LAYERS = ("hidden", "biases", "outputs", "constants")


@dataclass(frozen=True, eq=False)
class Network:
    """A page's words vote for kinds. One hidden layer weighs those votes with the page's measures."""

    measures: tuple[str, ...]
    vocabulary: Vocabulary
    word_weights: Floats
    """Shape (words, kinds)."""
    hidden: Floats
    """Shape (measures + kinds, units)."""
    biases: Floats
    outputs: Floats
    """Shape (units, kinds)."""
    constants: Floats

    def chances(self, inputs: Inputs) -> Floats:
        """One for each of `KINDS`."""
        rows, values = word_vector(self.vocabulary, inputs)
        votes = np.array(values, np.float32) @ self.word_weights.take(rows, axis=0)
        row = np.array([*map(inputs.measures.__getitem__, self.measures), *votes.tolist()], np.float32)
        return softmax(np.maximum(row @ self.hidden + self.biases, 0) @ self.outputs + self.constants)

    def save(self, path: Path) -> None:
        words = "\n".join(f"{place} {word}" for place, rows in self.vocabulary.items() for word in rows)
        np.savez_compressed(
            path,
            measures=self.measures,
            words=np.frombuffer(words.encode(), np.uint8),
            word_weights=self.word_weights.astype(np.float16),
            **{name: getattr(self, name).astype(np.float32) for name in _LAYERS},
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        vocabulary: dict[str, dict[str, int]] = {}
        with np.load(path, allow_pickle=False) as data:
            for row, line in enumerate(data["words"].tobytes().decode().split("\n")):
                place, _, word = line.partition(" ")
                vocabulary.setdefault(place, {})[word] = row
            arrays = [data[name].astype(np.float32) for name in ("word_weights", *_LAYERS)]
            return cls(tuple(data["measures"].tolist()), vocabulary, *arrays)


def word_vector(vocabulary: Vocabulary, inputs: Inputs) -> tuple[list[int], list[float]]:
    """The rows of a page's known words, and their values. A text's many words do not drown the others."""
    rows: list[int] = []
    values: list[float] = []
    for place, known in vocabulary.items():
        # Sorted, as the order of a set differs between processes, and with it the rounding of a sum.
        found = sorted(map(known.__getitem__, known.keys() & inputs.words[place]))
        rows += found
        values += [(len(found) + 3) ** -0.5] * len(found)
    return rows, values


@cache
def load_network() -> Network:
    return Network.load(WEIGHTS_FILE)
