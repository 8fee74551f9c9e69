from collections.abc import Iterable, Sequence
from typing import Any, get_args

import click

from classifier.errors import InputError
from classifier.verdict import Kind, Verdict
from crawler.workers.tuning import keep_numpy_to_one_thread
from skimhound.commands.batch_options import delay_option, list_options, sources_argument
from skimhound.commands.options import model_option
from skimhound.corpus import FOLDER, choose_destination, content_options, write_folder
from skimhound.destination import export_format_option, output_option, printing_to
from skimhound.output import TITLE_WIDTH, shortened, write_bookmarks, write_csv, write_json_lines, write_table
from skimhound.terminal import say
from storage.files.layout import Layout

_CANNOT_TELL = "(cannot tell)"


@click.command()
@sources_argument
@model_option
@click.option("--json", "as_json", is_flag=True, help="One JSON line for each page, as --format jsonl.")
@content_options("the verdicts with the pages'")
@export_format_option
@output_option
@delay_option
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    metavar="N",
    help="How many processes share a large input. Default: one for each core, up to 16.",
)
@click.option(
    "--scheduler", metavar="ADDRESS", help="Spread the files over the Dask cluster at this address."
)
@list_options
def classify(
    sources: tuple[str, ...],
    model_path: str | None,
    as_json: bool,
    contents: tuple[str, ...],
    output_format: str | None,
    output: str | None,
    delay: float | None,
    workers: int | None,
    scheduler: str | None,
    layout: Layout,
) -> None:
    """Tell what each page is about.

    A SOURCE is a URL, an HTML or text file, a folder, a list of URLs, CSV, .xlsx, JSON Lines,
    bookmarks, a WARC file, a store, or - for standard input.
    """
    keep_numpy_to_one_thread()

    from skimhound.batch.problems import Problem, ProblemReport
    from skimhound.batch.verdicts import classifying

    if scheduler is not None and workers is not None:
        raise InputError("--workers is for this machine. With --scheduler, the cluster has its own workers.")
    read = [*sources, model_path] if model_path else sources
    output_format = choose_destination("jsonl" if as_json else output_format, output, contents, read)
    report = ProblemReport()
    has_read_a_page = False

    def verdicts() -> Iterable[Verdict]:
        nonlocal has_read_a_page
        for answer in answers:
            if not isinstance(answer, Problem):
                has_read_a_page = True
                yield answer
                continue
            report.add(answer)
            if output_format in ("jsonl", "csv"):
                yield Verdict(answer.url, answer.title, reason=answer.message, model=model.name)

    work = classifying(
        sources, layout, model_path, contents=contents, delay=delay, workers=workers, address=scheduler
    )
    with work as (model, answers):
        if output and output_format == FOLDER:
            write_folder((verdict.to_dict() for verdict in verdicts()), output, *contents)
        else:
            with printing_to(output):
                _write(verdicts(), output_format, model.categories, contents)
                if output and not has_read_a_page:
                    say(f'No page could be read, so "{output}" was not written.')
                    click.get_current_context().exit(report.exit_status)
    click.get_current_context().exit(report.exit_status)


def _write(
    verdicts: Iterable[Verdict], output_format: str, categories: Iterable[str], contents: Sequence[str]
) -> None:
    # A row that gave no page has every field too.
    empty = dict.fromkeys([*Verdict("").to_dict(), *contents])
    if output_format == "jsonl":
        write_json_lines(empty | verdict.to_dict() for verdict in verdicts)
    elif output_format == "csv":
        write_csv((empty | _flat(verdict) for verdict in verdicts), list(empty))
    elif output_format == "bookmarks":
        write_bookmarks(verdict.to_dict() for verdict in verdicts)
    else:
        _write_table(verdicts, categories)


def _flat(verdict: Verdict) -> dict[str, Any]:
    alternatives = "; ".join(f"{category} {score:.2f}" for category, score in verdict.alternatives)
    return verdict.to_dict() | {"alternatives": alternatives, "terms": " ".join(verdict.terms)}


def _write_table(verdicts: Iterable[Verdict], categories: Iterable[str]) -> None:
    rows = (
        (
            verdict.category or _CANNOT_TELL,
            verdict.score,
            verdict.kind,
            verdict.language,
            verdict.method,
            shortened(verdict.title),
            f"{verdict.url}  ({verdict.reason})" if verdict.reason else verdict.url,
        )
        for verdict in verdicts
    )
    category_width, kind_width = max(map(len, [_CANNOT_TELL, *categories])), max(map(len, get_args(Kind)))
    widths = (category_width, 0, kind_width, 0, 0, TITLE_WIDTH, 0)
    write_table(("category", "score", "kind", "lang", "method", "title", "url"), rows, widths)
