"""Train a model on labelled pages."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import sparse

from classifier.arrays import Flags, Floats, Integers
from classifier.calibration import Calibration
from classifier.errors import InputError
from classifier.evidence import Evidence
from classifier.model import HeldOut, Model
from classifier.page import Page
from classifier.scorers import Scorer
from classifier.training.abstention import fit_abstention
from classifier.training.anchors import with_anchor_text
from classifier.training.calibrating import fit_calibration
from classifier.training.centroids import class_means, refined_centroids
from classifier.training.fitting import fit_scorer
from classifier.training.linking import HeldOutPage, fit_fallback
from classifier.training.recipe import Recipe
from classifier.training.shortening import brief_of, has_summary, opening_of
from classifier.training.tying import Ties, is_english, tie_words, with_unseen_words
from classifier.training.vocabulary import Matrix, fit_vectorizer, stack
from classifier.weighting.terms import Terms, count_terms
from classifier.weighting.vectorizer import Vector, Vectorizer

_FOLDS = 3
# At full weight, summaries cost whole pages a point of accuracy.
_SUMMARY_WEIGHT = 0.15
# Enough pages to fit the few numbers of the calibration and the fallback.
_MAX_OPENINGS = 2000

Fitter = Callable[[Vectorizer, Matrix, Integers, Flags], Scorer]
"""In the place of the recipe's classifier. It gets all the pages and labels, and which of them to fit to."""


def train_model(
    pages: Sequence[Page],
    labels: Sequence[str],
    *,
    name: str,
    recipe: Recipe | None = None,
    fitter: Fitter | None = None,
) -> Model:
    """Besides the model itself, one is fitted for each fold. What they get wrong sets when it abstains."""
    recipe = recipe or Recipe()
    categories = tuple(sorted(set(labels)))
    if len(categories) < 2:
        found = f"only {categories[0]!r}" if categories else "none"
        raise InputError(f"Training needs pages in at least two categories, and found {found}.")
    targets = np.array([categories.index(label) for label in labels])
    anchored = with_anchor_text(pages, recipe.anchors)
    terms = list(map(count_terms, anchored))
    vectorizer, ties = fit_vectorizer(terms, recipe), None
    if _is_refined(recipe) and is_english(vectorizer):
        vectorizer = with_unseen_words(vectorizer)
        ties = tie_words(vectorizer)
    vectors = [vectorizer.vectorize(item) for item in terms]
    matrix = stack(vectors, len(vectorizer.keys))
    if recipe.anchors != "none":
        # A page to classify comes without the links to it, so a held-out one must too.
        for row, page in enumerate(pages):
            if page is not anchored[row]:
                terms[row] = count_terms(page)
                vectors[row] = vectorizer.vectorize(terms[row])
    briefs = [vectorizer.vectorize(count_terms(brief_of(page, row))) for row, page in enumerate(pages)]
    fit = _fitter(recipe, ties, (matrix, stack(briefs, len(vectorizer.keys))), pages, targets)
    if fitter:
        fit = partial(fitter, vectorizer, matrix, targets)

    scorer = fit(np.ones(len(pages), bool))
    folds = _deal(targets)
    fold_scorers = [fit(folds != fold) for fold in range(folds.max() + 1)]
    rows = np.flatnonzero(folds >= 0).tolist()

    def unseen(row: int, item: Terms, vector: Vector | None = None) -> Evidence:
        vector = vector or vectorizer.vectorize(item)
        return Evidence(item, vector, fold_scorers[folds[row]].score(vector))

    whole = {row: unseen(row, terms[row], vectors[row]) for row in rows}
    opening_pages = {
        row: opening_of(pages[row], index)
        for index, row in enumerate(rows[:: len(rows) // _MAX_OPENINGS + 1])
    }
    openings = {row: unseen(row, count_terms(page)) for row, page in opening_pages.items()}
    summaries = {row: unseen(row, terms[row], briefs[row]) for row in rows}
    calibration = _calibrate([whole, openings, summaries], targets)
    held_out = [
        HeldOutPage(
            int(targets[row]),
            (pages[row], whole[row]),
            (opening_pages[row], openings[row]) if row in openings else None,
            summaries[row],
        )
        for row in rows
    ]
    return Model(
        name=name,
        categories=categories,
        vectorizer=vectorizer,
        scorer=scorer,
        plain_centroids=class_means(matrix[:, : vectorizer.word_count], targets, len(categories)),
        calibration=calibration,
        fallback=fit_fallback(recipe.fallback, held_out),
        abstention=fit_abstention(pages, list(whole.values())),
        held_out=HeldOut(sum(int(whole[row].logits.argmax() == targets[row]) for row in rows), len(rows)),
    )


def _is_refined(recipe: Recipe) -> bool:
    return recipe.classifier == "refined" and recipe.reduction == "none"


def _fitter(
    recipe: Recipe,
    ties: Ties | None,
    matrices: tuple[Matrix, Matrix],
    pages: Sequence[Page],
    targets: Integers,
) -> Callable[[Flags], Scorer]:
    """A function that fits a scorer to some of the pages. `matrices` has them whole, and in brief."""
    (whole, brief), categories = matrices, int(targets.max()) + 1
    has_brief = np.array(list(map(has_summary, pages)))

    def fit(rows: Flags) -> Scorer:
        if not _is_refined(recipe):
            return fit_scorer(whole[rows], targets[rows], categories, recipe)
        # Learning each page's summary too is what makes a bare title enough for a verdict.
        briefly = rows & has_brief
        examples = sparse.vstack([whole[rows], brief[briefly]], "csr")
        weights = np.repeat([1, _SUMMARY_WEIGHT], [rows.sum(), briefly.sum()])
        refine = ties.refined_centroids if ties else refined_centroids
        return refine(examples, np.r_[targets[rows], targets[briefly]], categories, weights)

    return fit


def _calibrate(groups: Sequence[dict[int, Evidence]], targets: Integers) -> Calibration:
    """Fit the calibration to evidence that holds a scorer's raw numbers, and turn those into logits."""
    samples = [
        (item.logits, item.vector.known_words, targets[row])
        for evidence in groups
        for row, item in evidence.items()
        if item.vector.known_words
    ]
    calibration = fit_calibration(*map(np.array, zip(*samples, strict=True))) if samples else Calibration()
    for evidence in groups:
        for row, (terms, vector, scores, _) in evidence.items():
            logits: Floats = calibration.logits(scores, vector.known_words) * bool(vector.known_words)
            evidence[row] = Evidence(terms, vector, logits)
    return calibration


def _deal(targets: Integers) -> Integers:
    """Each page's fold. A category's only page is in none (-1), as nothing would be left to learn it from."""
    folds = np.full(len(targets), -1)
    for category in range(targets.max() + 1):
        rows = np.random.default_rng(category).permutation(np.flatnonzero(targets == category))
        if len(rows) > 1:
            folds[rows] = np.arange(len(rows)) % _FOLDS
    return folds
