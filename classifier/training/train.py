"""Train a model on labelled pages."""

from collections.abc import Sequence

import numpy as np

from classifier.arrays import Integers
from classifier.calibration import Calibration
from classifier.errors import InputError
from classifier.fallback import Fallback
from classifier.model import HeldOut, Model
from classifier.page import Page
from classifier.reading import Reading
from classifier.training.anchors import with_anchor_text
from classifier.training.calibrating import fit_calibration, opening_of
from classifier.training.centroids import class_means
from classifier.training.doubting import fit_doubts
from classifier.training.fitting import fit_scorer
from classifier.training.recipe import Recipe
from classifier.training.vocabulary import fit_vectorizer, stack
from classifier.weighting.terms import count_terms

_FOLDS = 3
_OPENING_LENGTHS = (3, 8, 20, 50)


def train_model(
    pages: Sequence[Page], labels: Sequence[str], *, name: str, recipe: Recipe | None = None
) -> Model:
    recipe = recipe or Recipe()
    categories = tuple(sorted(set(labels)))
    if len(categories) < 2:
        found = f"only {categories[0]!r}" if categories else "none"
        raise InputError(f"Training needs pages in at least two categories, and found {found}.")
    targets = np.array([categories.index(label) for label in labels])
    terms = [count_terms(page) for page in with_anchor_text(pages, recipe.anchors)]
    vectorizer = fit_vectorizer(terms, recipe)
    vectors = [vectorizer.vectorize(item) for item in terms]
    matrix = stack(vectors, len(vectorizer.keys))
    if recipe.anchors != "none":
        # A page to classify comes without the links to it, so a held-out one must too.
        terms = [count_terms(page) for page in pages]
        vectors = [vectorizer.vectorize(item) for item in terms]

    samples, scores = [], {}
    folds = _deal(targets)
    for fold in range(folds.max() + 1):
        scorer = fit_scorer(matrix[folds != fold], targets[folds != fold], len(categories), recipe)
        for row in np.flatnonzero(folds == fold).tolist():
            opening = opening_of(pages[row], _OPENING_LENGTHS[row % len(_OPENING_LENGTHS)])
            for vector in (vectorizer.vectorize(count_terms(opening)), vectors[row]):
                scores[row] = scorer.score(vector)
                samples.append((scores[row], vector.known_words, targets[row]))
    calibration = fit_calibration(*map(np.array, zip(*samples, strict=True))) if samples else Calibration()
    readings = [
        Reading(terms[row], vectors[row], calibration.logits(scores[row], vectors[row].known_words))
        for row in scores
    ]
    return Model(
        name=name,
        categories=categories,
        vectorizer=vectorizer,
        scorer=fit_scorer(matrix, targets, len(categories), recipe),
        plain_centroids=class_means(matrix[:, : vectorizer.word_count], targets, len(categories)),
        calibration=calibration,
        fallback=Fallback(recipe.fallback),
        doubts=fit_doubts(readings),
        held_out=HeldOut(sum(int(scores[row].argmax() == targets[row]) for row in scores), len(scores)),
    )


def _deal(targets: Integers) -> Integers:
    """Each page's fold. A category's only page is in none (-1), as nothing would be left to learn it from."""
    folds = np.full(len(targets), -1)
    for category in range(targets.max() + 1):
        rows = np.random.default_rng(category).permutation(np.flatnonzero(targets == category))
        if len(rows) > 1:
            folds[rows] = np.arange(len(rows)) % _FOLDS
    return folds
