"""The options that choose how a model is made. `train` and `evaluate` share them, and `cluster` has a few."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from classifier.errors import InputError
from classifier.training.recipe import (
    ANCHORS,
    CLASSIFIERS,
    DEFAULT_BLOCKS,
    DEFAULT_DIMENSIONS,
    REDUCTIONS,
    WEIGHTINGS,
    WORDS_ONLY,
    Recipe,
)


def _choice(name: str, choices: tuple[str, ...], text: str) -> Callable[[Any], Any]:
    """The first choice is the default."""
    kind = click.Choice(choices, case_sensitive=False)
    return click.option(name, type=kind, default=choices[0], show_default=True, help=text)


def reduce_option(default: str) -> Callable[[Any], Any]:
    choices = (default, *(name for name in REDUCTIONS if name != default))
    return _choice("--reduce", choices, "Keep the most frequent terms (mft), or latent dimensions (lsi).")


def check_dimensions(reduce: str, dimensions: int | None) -> None:
    if dimensions and reduce == "none":
        raise InputError("--dimensions needs --reduce mft or --reduce lsi.")


weighting_option = _choice(
    "--weighting", WEIGHTINGS, "How much a word weighs in a page. tf with IDF is TF-IDF."
)
idf_option = click.option(
    "--idf/--no-idf", default=True, show_default=True, help="Let rare words weigh more."
)
dimensions_option = click.option(
    "--dimensions",
    type=click.IntRange(min=2),
    metavar="N",
    help="How many --reduce keeps.  [default: {mft} for mft, {lsi} for lsi]".format(**DEFAULT_DIMENSIONS),
)
_OPTIONS = (
    weighting_option,
    idf_option,
    click.option(
        "--features",
        type=click.Choice(("all", "words"), case_sensitive=False),
        help="Weighted words alone, as in the papers, or also word pairs, headings and the URL.  "
        "[default: all; words with --reduce]",
    ),
    _choice(
        "--anchors",
        ANCHORS,
        "Add the anchor text of links to a training page to its text (a) or title (b): as it is (1), "
        "without the page's own anchor text (2), or without common anchor words (3).",
    ),
    reduce_option("none"),
    dimensions_option,
    _choice("--classifier", CLASSIFIERS, "Refined or plain centroids, k-NN, a linear SVM, or naive Bayes."),
    _choice("--fallback", ("weighted", "paper", "none"), "How linked pages help a page with little text."),
)


def recipe_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them to the command as one `recipe`."""

    @wraps(command)
    def with_recipe(
        *,
        weighting: str,
        idf: bool,
        features: str | None,
        anchors: str,
        reduce: str,
        dimensions: int | None,
        classifier: str,
        fallback: str,
        **others: Any,
    ) -> None:
        check_dimensions(reduce, dimensions)
        if features == "all" and reduce != "none":
            raise InputError("--reduce works on weighted words alone. Leave out --features all.")
        recipe = Recipe(
            weighting=weighting,
            use_idf=idf,
            blocks=WORDS_ONLY if features == "words" or reduce != "none" else DEFAULT_BLOCKS,
            classifier=classifier,
            fallback=fallback,
            anchors=anchors,
            reduction=reduce,
            dimensions=dimensions,
        )
        command(recipe=recipe, **others)

    for option in reversed(_OPTIONS):
        option(with_recipe)
    return with_recipe
