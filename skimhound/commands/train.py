from collections import Counter
from pathlib import Path

import click

from classifier.errors import InputError
from classifier.training.recipe import Recipe
from skimhound.commands.batch_options import delay_option, list_options, sources_argument
from skimhound.commands.recipe_options import recipe_options
from skimhound.output import counted, write_table
from skimhound.terminal import say
from storage.files.layout import Layout

_VAGUE_INTERVAL = 0.15
_FEW_PAGES = 5


@click.command()
@sources_argument
@click.option("-o", "--output", metavar="FILE", required=True, help="Where to write the model.")
@click.option("--force", is_flag=True, help="Replace FILE even if some pages had to be left out.")
@delay_option
@list_options
@recipe_options
def train(
    sources: tuple[str, ...], output: str, force: bool, delay: float | None, layout: Layout, recipe: Recipe
) -> None:
    """Learn your own categories from labelled pages.

    A SOURCE is a folder of pages or PDFs with a sub-folder for each category, or bookmarks in folders,
    or JSON Lines, CSV or .xlsx with a `label`, and with `html`, `text` or a `url` to fetch.
    """
    from classifier.model_file import model_bytes
    from classifier.training.train import train_model
    from skimhound.batch.examples import check_not_a_source, read_examples
    from skimhound.batch.problems import ProblemReport
    from storage.files.atomic import check_writable, write_atomically

    check_writable(output)
    report = ProblemReport()
    examples = read_examples(sources, report, delay, layout, for_training=True)
    check_not_a_source(output, sources, examples)
    target = Path(output)
    if target.exists() and report.exit_status and not force:
        raise InputError(f'Some pages were left out, so "{output}" was kept. Replace it with --force.')

    labels = [example.label for example in examples]
    model = train_model([example.page for example in examples], labels, name=target.stem, recipe=recipe)
    write_atomically(output, model_bytes(model))

    sizes = Counter(labels)
    write_table(("category", "pages"), sorted(sizes.items()))
    say(f'Trained on {counted(len(examples), "page")}. Use it with --model "{output}".')
    _say_how_good(model.held_out.right, model.held_out.pages, sizes)
    click.get_current_context().exit(report.exit_status)


def _say_how_good(right: int, pages: int, sizes: Counter[str]) -> None:
    from classifier.evaluation.metrics import wilson_interval

    if not pages:
        say("Warning: There are too few pages to tell how accurate the model is. Add more to each category.")
        return
    low, high = wilson_interval(right / pages, pages)
    say(
        f"Expect an accuracy of about {right / pages:.0%} (95% interval: {low:.0%} to {high:.0%}) "
        f"on pages like these: cross-validation got {right:,} of {pages:,} right."
    )
    say("Pages of other sites may do worse, which `skimhound evaluate` measures.")
    smallest, size = sizes.most_common()[-1]
    if high - low > _VAGUE_INTERVAL:
        say(f"Warning: With only {counted(pages, 'page')} to test on, that figure is vague. Add more.")
    elif size < _FEW_PAGES:
        say(f'Warning: That figure says little about "{smallest}", which has only {counted(size, "page")}.')
