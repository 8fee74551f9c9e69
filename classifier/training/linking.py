"""Learn what linked pages say about a page, from the links among the training pages."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from classifier.arrays import Floats, Integers, softmax
from classifier.evidence import Evidence
from classifier.fallback import VOTE_WEIGHT, Fallback, is_bare, is_thin, probe_order, votes
from classifier.page import Page
from classifier.urls import normalize_url
from classifier.verdict import MAX_PROBES

# With fewer linked pages than this, the defaults are the better guess.
_ENOUGH_PAGES = 100
_ENOUGH_THIN_PAGES = 10
# How hard what is learnt is pulled towards "a link is about its own category".
_PULL = 0.1


class HeldOutPage(NamedTuple):
    """A training page, read by a scorer that did not see it."""

    label: int
    whole: tuple[Page, Evidence]
    opening: tuple[Page, Evidence] | None
    summary: Evidence


class _Case(NamedTuple):
    own: Floats
    linked: Floats
    label: int


def fit_fallback(kind: str, held_out: Sequence[HeldOutPage]) -> Fallback:
    fallback = Fallback(kind)
    linked = _linked_votes(held_out) if kind == "weighted" else []
    if len(linked) < _ENOUGH_PAGES:
        return fallback
    all_votes = np.array([found for _, found in linked])
    influence = _fit_influence(all_votes, np.array([item.label for item, _ in linked]))

    def weights(bare: bool, default: Sequence[float]) -> Sequence[float]:
        def cases(form: str) -> list[_Case]:
            forms = ((getattr(item, form), found, item.label) for item, found in linked)
            return [
                _Case(seen[1].logits, found @ influence, label)
                for seen, found, label in forms
                if seen and seen[1].vector.known_words and is_thin(*seen) and is_bare(seen[0]) == bare
            ]

        really_thin = cases("whole")
        fitted = _fit_weights(really_thin + cases("opening"), default)
        # Shortened pages are a guess at thin ones. Where real ones disagree, links are not worth requests.
        return fitted if len(really_thin) < _ENOUGH_THIN_PAGES or _helps(really_thin, fitted) else (1.0, 0.0)

    return replace(
        fallback,
        influence=influence.round(3).tolist(),
        bare_weights=weights(True, fallback.bare_weights),
        short_weights=weights(False, fallback.short_weights),
    )


def _linked_votes(held_out: Sequence[HeldOutPage]) -> list[tuple[HeldOutPage, Floats]]:
    summaries = {
        normalize_url(item.whole[0].url): item.summary.logits
        for item in held_out
        if item.summary.vector.known_words
    }
    linked = []
    for item in held_out:
        known = (summaries[link.url] for link in probe_order(item.whole[0]) if link.url in summaries)
        if found := list(islice(known, MAX_PROBES)):
            linked.append((item, votes(found)))
    return linked


def _fit_influence(all_votes: Floats, labels: Integers) -> Floats:
    """A softmax regression from votes to labels, which can learn that professors link to courses."""
    size = all_votes.shape[1]
    members, start = np.eye(size)[labels], VOTE_WEIGHT * np.eye(size)

    def loss(flat: Floats) -> tuple[float, Floats]:
        moves = flat.reshape(size, size)
        scores = softmax(all_votes @ (start + moves))
        surprise = -np.log((scores * members).sum(axis=1) + 1e-12).sum()
        gradient = all_votes.T @ (scores - members) + 2 * _PULL * moves
        return float(surprise + _PULL * flat @ flat), gradient.ravel()

    moves = minimize(loss, np.zeros(size * size), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    influence: Floats = start + moves.reshape(size, size)
    return influence


def _fit_weights(cases: Sequence[_Case], default: Sequence[float]) -> Sequence[float]:
    if not cases:
        return default
    own, linked, labels = map(np.array, zip(*cases, strict=True))

    def loss(weights: Floats) -> float:
        scores = softmax(weights[0] * own + weights[1] * linked)[np.arange(len(labels)), labels]
        return float(-np.log(scores + 1e-12).sum() + 2 * ((weights - default) ** 2).sum())

    return tuple(minimize(loss, default, bounds=[(0, 2), (0, 2)]).x.round(3).tolist())


def _helps(cases: Sequence[_Case], weights: Sequence[float]) -> bool:
    """Whether links mend more verdicts than they spoil, by more than chance would."""
    own, linked, labels = map(np.array, zip(*cases, strict=True))
    before = own.argmax(axis=1) == labels
    after = (weights[0] * own + weights[1] * linked).argmax(axis=1) == labels
    return bool(after.sum() - before.sum() > np.sqrt((before != after).sum()))
