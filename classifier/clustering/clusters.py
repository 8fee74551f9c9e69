"""From pages to clusters that are named by their words."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from classifier.arrays import Integers
from classifier.clustering.bisection import UNPLACED, repeated_bisection
from classifier.clustering.term_table import TermTable, times_idf
from classifier.errors import InputError
from classifier.page import Page
from classifier.training.recipe import Recipe
from classifier.training.reductions import latent_axes, most_frequent_terms
from classifier.training.vocabulary import Matrix
from classifier.weighting.terms import count_terms, spellings

DEFAULT_RECIPE = Recipe(reduction="mft")
_WORDS = 8
_NAME_WORDS = 3
_NAME_WORD_LENGTH = 16
# Among so few pages, one that shares no word with the others is no rarity, and must still be placed.
_FEW_PAGES = 50


class Cluster(NamedTuple):
    name: str
    """Its number and its first words. Only letters, digits and hyphens, so it can name a folder."""
    words: tuple[str, ...]
    members: tuple[int, ...]
    """Indexes into the pages, the most typical first."""


def cluster_pages(pages: Sequence[Page], k: int, recipe: Recipe = DEFAULT_RECIPE) -> list[Cluster]:
    """The largest comes first. A page with none of the words that are compared is in no cluster."""
    if k > len(pages):
        raise InputError(f"There are more clusters ({k:,}) than pages ({len(pages):,}). Ask for fewer.")
    table = TermTable.of(pages)
    if not table.words:
        raise InputError("The pages have no words to cluster by.")
    min_pages = 1 if len(pages) < max(_FEW_PAGES, 2 * k) else 2
    weights = table.weigh(recipe.weighting, recipe.power_law, min_pages)
    # IDF comes after MFT has chosen: before, it would have MFT choose each page's rarest words.
    kept = most_frequent_terms(weights)[: recipe.kept_dimensions if recipe.reduction == "mft" else None]
    if not kept.size:
        raise InputError("The pages have no words in common to cluster by.")
    matrix = normalize((times_idf(weights) if recipe.use_idf else weights)[:, kept])
    reduced = matrix @ latent_axes(matrix, recipe.kept_dimensions) if recipe.reduction == "lsi" else matrix
    labels = repeated_bisection(reduced, k)
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels[labels != UNPLACED])]
    if len(groups) < k:
        raise InputError(
            f"There are more clusters ({k:,}) than pages that differ in their words ({len(groups):,}). "
            "Ask for fewer."
        )
    groups.sort(key=lambda rows: (-len(rows), rows[0]))
    words = [table.words[column] for column in kept.tolist()]
    return [
        _describe(f"{number:0{len(str(k))}}", rows, matrix, words, pages)
        for number, rows in enumerate(groups, 1)
    ]


def _describe(
    number: str, rows: Integers, matrix: Matrix, words: list[str], pages: Sequence[Page]
) -> Cluster:
    """By the words that weigh more in the cluster's pages than in pages at large."""
    own = matrix[rows]
    centroid = own.mean(axis=0)
    lead = centroid - matrix.mean(axis=0)
    spelled, terms_of = [], cache(lambda row: count_terms(pages[row]))
    for column in np.argsort(-lead, kind="stable")[:_WORDS].tolist():
        if lead[column] > 0:
            spelled += spellings(terms_of(rows[own[:, [column]].toarray().argmax()]), [words[column]])
    name = "-".join([number, *(word[:_NAME_WORD_LENGTH].lower() for word in spelled[:_NAME_WORDS])])
    return Cluster(name, tuple(spelled), tuple(rows[np.argsort(-(own @ centroid), kind="stable")].tolist()))
