from __future__ import annotations

from typing import TYPE_CHECKING

import click

from classifier.errors import InputError
from classifier.training.recipe import Recipe
from skimhound import load_model
from skimhound.commands.batch_options import delay_option, list_options, sources_argument
from skimhound.commands.recipe_options import recipe_options
from skimhound.output import write_json_lines, write_table
from skimhound.terminal import printable, say
from storage.files.layout import Layout

if TYPE_CHECKING:
    from skimhound.evaluation.results import Evaluation


@click.command()
@sources_argument
@click.option("--folds", type=click.IntRange(min=2), metavar="N", help="Folds to cross-validate. Default: 5.")
@click.option(
    "--split",
    type=click.Choice(["auto", "site", "page"], case_sensitive=False),
    help="What a fold keeps together. Default: auto, which is by site where there are enough sites.",
)
@click.option("--test", "tests", metavar="SOURCE", multiple=True, help="Train once, and test on these pages.")
@click.option(
    "--model", "model_path", metavar="FILE", help="Train nothing: test FILE, `built-in` or `taught`."
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@click.option("--report", "report_path", metavar="FILE", help="Also write them as an HTML page, with charts.")
@delay_option
@list_options
@recipe_options
def evaluate(
    sources: tuple[str, ...],
    folds: int | None,
    split: str | None,
    tests: tuple[str, ...],
    model_path: str | None,
    as_json: bool,
    report_path: str | None,
    delay: float | None,
    layout: Layout,
    recipe: Recipe,
) -> None:
    """Measure how well labelled pages are classified.

    A SOURCE is as for `train`. With neither --test nor --model, each page is
    tested by a model that was trained on other pages.
    """
    from skimhound.batch.examples import check_not_a_source, read_examples
    from skimhound.batch.problems import ProblemReport
    from skimhound.evaluation.methods import cross_validate, hold_out, try_model
    from skimhound.evaluation.report import report_html
    from storage.files.atomic import check_writable, write_atomically
    from storage.files.sources import read_sources

    if (tests or model_path is not None) and (folds or split):
        raise InputError("--folds and --split are for cross-validation, which --test and --model replace.")
    if model_path is not None and (tests or recipe != Recipe()):
        raise InputError("--model trains nothing, so it takes neither --test nor options for training.")
    read_sources(tests)  # A mistyped name is refused now, not after the training pages are read.
    if report_path is not None:
        check_writable(report_path)
    model = None if model_path is None else load_model(model_path)

    problems = ProblemReport()
    examples = read_examples(sources, problems, delay, layout, for_training=model is None)
    held_out = read_examples(tests, problems, delay, layout, for_training=False) if tests else []
    if report_path is not None:
        check_not_a_source(report_path, [*sources, *tests, model_path or ""], [*examples, *held_out])
    if model:
        evaluation = try_model(model, examples)
    elif tests:
        evaluation = hold_out(examples, held_out, recipe)
    else:
        evaluation = cross_validate(examples, recipe, split or "auto", folds)

    if as_json:
        write_json_lines([evaluation.to_dict()])
    else:
        _write_summary(evaluation)
    for warning in evaluation.warnings:
        say(f"Warning: {warning}")
    if report_path is not None:
        write_atomically(report_path, report_html(evaluation).encode())
        say(f'The report is in "{report_path}".')
    click.get_current_context().exit(problems.exit_status)


def _write_summary(evaluation: Evaluation) -> None:
    print(printable(evaluation.description), end="\n\n")
    write_table(("category", "pages", "precision", "recall", "F1"), evaluation.categories)
    print()
    for name, value, meaning in evaluation.headlines():
        print(f"{name:<17}  {value:>6}  {meaning}", flush=True)
