"""A small network that tells which blocks of a page are its main text. `tools.fit_text` fits it.

It judges each block by itself, and then twice more in the light of how the blocks around it were judged.
"""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from classifier.arrays import Floats, product
from classifier.html.block_inputs import ALL_AFTER, ALL_BEFORE, Claims, Inputs, inputs_of, words_in_name
from classifier.html.blocks import Blocks

WEIGHTS_FILE = Path(__file__).with_name("block-network.npz")
ROUNDS = 2


class Backend(NamedTuple):
    """What differs between NumPy and PyTorch, so that fitting runs the very code that is shipped."""

    concatenate: Callable[[list[Any], int], Any]
    tanh: Callable[[Any], Any]
    rows: Callable[[Any, Any], Any]
    dropout: Callable[[Any], Any]
    product: Callable[[Any, Any], Any]


NUMPY = Backend(
    np.concatenate, np.tanh, lambda values, indices: values.take(indices, 0), lambda values: values, product
)


class Network:
    def __init__(self, weights: Mapping[str, Any]) -> None:
        self._weights = weights
        names = {word: number for number, word in enumerate(weights["name list"].tolist())}
        words = {word: number for number, word in enumerate(weights["word list"].tolist())}
        self._number_word = lambda word: words.get(word, 0)
        self._number_name = lru_cache(maxsize=1 << 14)(
            lambda name: sorted(names[word] for word in words_in_name(name) if word in names)
        )

    def inputs(self, blocks: Blocks, claims: Claims) -> Inputs:
        return inputs_of(blocks, claims, self._number_name, self._number_word)

    def chances(self, blocks: Blocks, claims: Claims) -> Floats:
        """For each block, the probability that it is part of the main text."""
        return _sigmoid(forward(self._weights, self.inputs(blocks, claims))[-1][:, 0], NUMPY)  # type: ignore[no-any-return]


@cache
def fitted_network() -> Network:
    with np.load(WEIGHTS_FILE) as file:
        return Network({name: _widened(values) for name, values in file.items()})


def forward(weights: Mapping[str, Any], inputs: Inputs, xp: Backend = NUMPY) -> list[Any]:
    """Each round's logits, of shape (B, 1)."""
    count, rows, drop = len(inputs.numbers), xp.rows, xp.dropout
    names = _totals(drop(rows(weights["names"], inputs.names)), xp)
    elements = rows(names, inputs.name_ends) - rows(names, inputs.name_starts)
    # A name says less of a block the more of the page it wraps.
    half, rest = elements.shape[1] // 2, 1 - inputs.shares
    handed_down = xp.concatenate(
        [elements[:, :half] * rest, elements[:, half:] * rest * inputs.shares * 4], 1
    )
    opened, closed = _totals(handed_down, xp), _totals(rows(handed_down, inputs.closing_order), xp)
    own = [
        (inputs.numbers - weights["means"]) / weights["spreads"],
        xp.tanh(rows(opened, inputs.opened) - rows(closed, inputs.closed)),
        rows(xp.tanh(elements), inputs.nearest).reshape(count, -1),
        drop(rows(weights["words"], inputs.words)).reshape(count, -1),
    ]
    state = _layer(weights, "own", drop(xp.concatenate(own, 1)), xp).clip(0)
    logits = [_layer(weights, "verdict 0", state, xp)]
    votes = inputs.sizes**0.5
    all_sizes = _sums(inputs.sizes, inputs, xp)[:, :, 0] + 1e-4
    all_votes = _sums(votes, inputs, xp) + 1e-3
    for number in range(1, ROUNDS + 1):
        own_content = _sigmoid(logits[-1], xp) * inputs.sizes
        content = _sums(own_content, inputs, xp)[:, :, 0]
        on_page = content[:, ALL_BEFORE, None] + own_content + content[:, ALL_AFTER, None]
        messages = xp.tanh(_layer(weights, f"message {number}", state, xp)) * votes
        context = [
            state,
            content / (on_page + 1e-3),
            content / all_sizes,
            (_sums(messages, inputs, xp) / all_votes).reshape(count, -1),
        ]
        state = state + _layer(weights, f"context {number}", drop(xp.concatenate(context, 1)), xp).clip(0)
        logits.append(_layer(weights, f"verdict {number}", state, xp))
    return logits


def _sums(values: Any, inputs: Inputs, xp: Backend) -> Any:
    """Over each of a block's ranges."""
    totals = _totals(values, xp)
    return xp.rows(totals, inputs.highs) - xp.rows(totals, inputs.lows)


def _layer(weights: Mapping[str, Any], name: str, values: Any, xp: Backend) -> Any:
    return xp.product(values, weights[name]) + weights[f"{name} bias"]


def _totals(values: Any, xp: Backend) -> Any:
    """Running totals from zero, of which two give the sum over any range of rows."""
    return xp.concatenate([values[:1] * 0, values], 0).cumsum(0)


def _sigmoid(logits: Any, xp: Backend) -> Any:
    return 0.5 + 0.5 * xp.tanh(logits / 2)


def _widened(values: Any) -> Any:
    """The file keeps half the digits."""
    return values.astype(np.float32) if values.dtype == np.float16 else values
