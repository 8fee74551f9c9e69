import click
import pytest
from click.testing import CliRunner

from classifier.training.recipe import WORDS_ONLY, Recipe
from skimhound.commands.recipe_options import recipe_options
from tests.support.commands import DEMO_SITE, assert_refused, run


def recipe_of(arguments):
    recipes = []
    command = click.command()(recipe_options(lambda recipe: recipes.append(recipe)))
    CliRunner().invoke(command, arguments.split(), catch_exceptions=False)
    return recipes[0]


def test_no_options_give_the_default_recipe():
    assert recipe_of("") == Recipe()


def test_every_option_reaches_the_recipe():
    arguments = (
        "--weighting FCC --no-idf --anchors b2 --reduce lsi --dimensions 7 --classifier knn --fallback paper"
    )
    assert recipe_of(arguments) == Recipe(
        "fcc",
        False,
        WORDS_ONLY,
        classifier="knn",
        fallback="paper",
        anchors="b2",
        reduction="lsi",
        dimensions=7,
    )
    assert recipe_of("--features words").blocks == WORDS_ONLY


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--dimensions 5", "needs --reduce"),
        ("--reduce mft --features all", "words alone"),
        ("--reduce lsi --classifier bayes", "negative"),
    ],
)
def test_options_that_do_not_go_together(arguments, cause, tmp_path):
    assert_refused(run("train", DEMO_SITE, "-o", tmp_path / "model", *arguments.split()), cause)
