from collections import Counter
from pathlib import Path

import click

from classifier.errors import InputError
from skimhound.commands.batch_options import delay_option, sources_argument
from skimhound.output import counted, write_table
from skimhound.terminal import say


@click.command()
@sources_argument
@click.option("-o", "--output", metavar="FILE", required=True, help="Where to write the model.")
@click.option("--force", is_flag=True, help="Replace FILE even if some pages had to be left out.")
@delay_option
def train(sources: tuple[str, ...], output: str, force: bool, delay: float | None) -> None:
    """Learn your own categories from labelled pages.

    A SOURCE is a folder with a sub-folder for each category, or JSON Lines or CSV with
    a `label`, and with `html`, `text` or a `url` to fetch.
    """
    from classifier.model_file import model_bytes
    from classifier.training.train import train_model
    from skimhound.batch.pages import read_labelled_pages
    from skimhound.batch.problems import ProblemReport
    from storage.files.atomic import check_writable, write_atomically
    from storage.files.sources import read_sources

    rows = read_sources(sources)
    check_writable(output)
    report = ProblemReport()
    examples = read_labelled_pages(rows, report, delay)
    if not examples:
        click.get_current_context().exit(report.exit_status)
    target = Path(output)
    if target.exists():
        if any(file and file.samefile(target) for file in {example.row.file for example in examples}):
            raise InputError(f'"{output}" is one of the sources. Write the model to another file.')
        if report.exit_status and not force:
            raise InputError(f'Some pages were left out, so "{output}" was kept. Replace it with --force.')

    labels = [example.label for example in examples]
    model = train_model([example.page for example in examples], labels, name=target.stem)
    write_atomically(output, model_bytes(model))

    write_table(("category", "pages"), sorted(Counter(labels).items()))
    say(f'Trained on {counted(len(examples), "page")}. Use it with --model "{output}".')
    click.get_current_context().exit(report.exit_status)
