"""Labelled pages for `train` and `evaluate`, with the checks that both need."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click

from classifier.errors import InputError
from classifier.page import Page
from skimhound.batch.pages import LabelledPage, label_key, read_labelled_pages
from skimhound.batch.problems import ProblemReport
from skimhound.destination import check_not_read
from storage.files.folders import empty_sub_folders
from storage.files.layout import Layout
from storage.files.rows import Row
from storage.files.sources import read_sources


def read_examples(
    sources: Sequence[str], report: ProblemReport, delay: float | None, layout: Layout, *, for_training: bool
) -> list[LabelledPage]:
    """Ends the command if there are none, as `report` has then said why.

    Labels with one `label_key` are one label, in its commonest spelling. Of equals, the first wins.
    """
    labels: Counter[str] = Counter()

    def noting_labels(rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if row.label:
                labels[row.label] += 1
            yield row

    examples = read_labelled_pages(noting_labels(read_sources(sources, layout)), report, delay)
    if not examples:
        click.get_current_context().exit(report.exit_status)
    named: dict[str, str] = {}
    for label, _ in labels.most_common():
        named.setdefault(label_key(label), label)
    examples = [example._replace(label=named[label_key(example.label)]) for example in examples]
    if for_training:
        _check_categories(sources, named, examples)
    return examples


def check_not_a_source(output: str, sources: Iterable[str], examples: Iterable[LabelledPage]) -> None:
    for file in {*map(Path, sources), *(example.row.file for example in examples if example.row.file)}:
        check_not_read(output, file)


def _check_categories(
    sources: Sequence[str], named: dict[str, str], examples: Sequence[LabelledPage]
) -> None:
    """A category that the user named must not drop out of the model, or be learnt from nothing."""
    read = {label_key(example.label) for example in examples}
    with_words = {label_key(example.label) for example in examples if _has_words(example.page)}
    for folder in (folder for source in sources for folder in empty_sub_folders(source)):
        if label_key(folder.name) not in named:
            raise InputError(
                f'The category "{folder.name}" is empty: "{folder}" holds no pages. Add some, or remove it.'
            )
    for key, label in named.items():
        if key not in with_words:
            cause = "its pages have no words" if key in read else "none of its pages could be read"
            raise InputError(f'The category "{label}" is empty: {cause}. Add pages to it, or remove it.')
    if len(named) < 2:
        raise InputError(f'Training needs at least two categories, and every page is "{examples[0].label}".')


def _has_words(page: Page) -> bool:
    return any(
        any(map(str.isalpha, part)) for part in (page.title, page.text, page.description, page.keywords)
    )
