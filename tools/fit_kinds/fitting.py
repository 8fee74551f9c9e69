"""From labelled pages to a network. The settings were chosen by cross-validation over hosts."""

import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeClassifier
from sklearn.neural_network import MLPClassifier

from benchmarks.kind_corpora import Example, as_first_stored
from classifier.arrays import Floats
from classifier.kinds.cues import cues_of
from classifier.kinds.inputs import Inputs, inputs_of
from classifier.kinds.network import KINDS, Network, Vocabulary, word_vector
from classifier.page import Page

FOLDS = 5

_PLACE_WEIGHTS = {"text": 2.0, "title": 0.7, "url": 1.0, "markup": 1.0}
_FEWEST_HOSTS = {"text": 8, "title": 3, "url": 3, "markup": 3}
_SOURCE_WEIGHTS = {"WCXB": 1.0, "manuals": 0.4, "news": 0.6, "wiki": 0.5, "small": 0.6}
_WORD_SOURCE_WEIGHTS = {"WCXB": 1.0, "manuals": 0.25, "news": 0.25, "wiki": 0.3, "small": 0.0}
_VARIANT_WEIGHT = 0.3
_VOTE_SCALE = 4.0
_NETWORKS, _UNITS, _EPOCHS = 3, 32, 70
_DECAY = 0.5


class _Row(NamedTuple):
    example: Example
    inputs: Inputs
    weight: float


def fold_of(example: Example, salt: str = "") -> int:
    return zlib.adler32(f"{zlib.crc32(example.host.encode())}{salt}".encode()) % FOLDS


def fit(examples: Sequence[Example]) -> Network:
    rows = [row for number, each in enumerate(examples) for row in _variants(each, number)]
    kinds = np.array([KINDS.index(row.example.kind) for row in rows])
    weights = np.array([row.weight * _SOURCE_WEIGHTS[row.example.source] for row in rows])
    vocabulary = _vocabulary(rows)
    word_weights, votes = _fit_words(rows, vocabulary, kinds, weights)
    measures = np.array([list(row.inputs.measures.values()) for row in rows], np.float32)
    centre = np.r_[measures.mean(axis=0), votes.mean(axis=0)]
    scale = np.r_[1 / (measures.std(axis=0) + 1e-3), [_VOTE_SCALE] * len(KINDS)]
    table = ((np.c_[measures, votes] - centre) * scale).astype(np.float32)
    networks = [_fit_layer(table, kinds, weights, seed) for seed in range(_NETWORKS)]
    # Side by side, the networks are one whose logits are the mean of theirs.
    hidden = np.hstack([each.coefs_[0] for each in networks]) * scale[:, None]
    return Network(
        measures=tuple(rows[0].inputs.measures),
        vocabulary=vocabulary,
        word_weights=word_weights,
        hidden=hidden,
        biases=np.hstack([each.intercepts_[0] for each in networks]) - centre @ hidden,
        outputs=np.vstack([each.coefs_[1] for each in networks]) / _NETWORKS,
        constants=np.mean([each.intercepts_[1] for each in networks], axis=0),
    )


def _variants(example: Example, number: int) -> Iterator[_Row]:
    """A page is also shown with parts missing, so that the network can do without any one of them."""

    def inputs(page: Page) -> Inputs:
        return inputs_of(page, *cues_of(page))

    page, is_scarce = example.page, example.source == "WCXB"
    yield _Row(example, inputs(page), 1.0)
    if is_scarce or number % 3 == 0:
        yield _Row(example, inputs(as_first_stored(page)), _VARIANT_WEIGHT)
    if is_scarce or number % 3 == 1:
        foreign = inputs(replace(page, url=""))
        foreign.words.update(text=set(), title=set())
        yield _Row(example, foreign, _VARIANT_WEIGHT)
    if example.kind != "listing" and number % 3 == 2:
        yield _Row(example, inputs(Page(title=page.title, text=page.text)), _VARIANT_WEIGHT)


def _vocabulary(rows: Sequence[_Row]) -> Vocabulary:
    """Words that several sites use, so that no site is known by its name."""
    hosts: dict[str, defaultdict[str, set[str]]] = {place: defaultdict(set) for place in _FEWEST_HOSTS}
    for example, inputs, _ in rows:
        if example.source == "WCXB":
            for place, words in inputs.words.items():
                for word in filter(str.isprintable, words):
                    hosts[place][word].add(example.host)
    numbers = count()
    return {
        place: {word: next(numbers) for word in sorted(hosts[place]) if len(hosts[place][word]) >= fewest}
        for place, fewest in _FEWEST_HOSTS.items()
    }


def _fit_words(
    rows: Sequence[_Row], vocabulary: Vocabulary, kinds: Any, weights: Any
) -> tuple[Floats, Floats]:
    """The words' weights; and each row's votes by weights that were fitted without its host."""
    emphasis = np.array([_PLACE_WEIGHTS[place] for place, known in vocabulary.items() for _ in known])
    columns, values = zip(*(word_vector(vocabulary, row.inputs) for row in rows), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    table = sparse.csr_array(
        (np.concatenate(values), np.concatenate(columns).astype(np.int32), starts.astype(np.int32)),
        shape=(len(rows), len(emphasis)),
    )
    emphasised = table @ sparse.diags_array(emphasis)
    weights = weights * [_WORD_SOURCE_WEIGHTS[row.example.source] for row in rows]

    def fitted(chosen: Any) -> Floats:
        chosen = chosen & (weights > 0)
        ridge = RidgeClassifier(1.2, tol=1e-2).fit(emphasised[chosen], kinds[chosen], weights[chosen])
        return np.asarray(ridge.coef_.T * emphasis[:, None], np.float32)

    folds = np.array([fold_of(row.example, "words") for row in rows])
    votes = np.zeros((len(rows), len(KINDS)), np.float32)
    for fold in range(FOLDS):
        votes[folds == fold] = table[folds == fold] @ fitted(folds != fold)
    return fitted(folds >= 0), votes


def _fit_layer(table: Floats, kinds: Any, weights: Any, seed: int) -> Any:
    network = MLPClassifier(
        (_UNITS,), alpha=_DECAY, learning_rate_init=0.004, max_iter=_EPOCHS, n_iter_no_change=_EPOCHS
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return network.set_params(random_state=seed).fit(table, kinds, sample_weight=weights)
