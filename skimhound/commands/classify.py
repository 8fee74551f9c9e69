from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

import click

from classifier.errors import InputError
from classifier.verdict import Kind, Verdict
from crawler.workers.tuning import keep_numpy_to_one_thread
from skimhound.commands.batch_options import delay_option, list_options, sources_argument
from skimhound.commands.options import model_option, topic_options
from skimhound.corpus import FOLDER, choose_destination, content_options, write_folder
from skimhound.destination import export_format_option, output_option, printing_to
from skimhound.output import (
    TITLE_WIDTH,
    relevance_cell,
    shortened,
    write_bookmarks,
    write_json_lines,
    write_table,
)
from skimhound.terminal import say
from storage.files.layout import Layout

if TYPE_CHECKING:
    from classifier.model import Model
    from skimhound.batch.judging import Extras, FullVerdict

_CANNOT_TELL = "(cannot tell)"


@click.command()
@sources_argument
@model_option
@topic_options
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
    **stated: Any,
) -> None:
    """Tell what each page is about and, given a topic, how relevant it is.

    A SOURCE is a URL, an HTML or text file, a folder, a list of URLs, CSV, .xlsx, JSON Lines,
    bookmarks, a WARC file, a store, or - for standard input. A table that is written
    as CSV or .xlsx keeps its own columns.
    """
    keep_numpy_to_one_thread()

    from skimhound.batch.judging import Extras, FullVerdict
    from skimhound.batch.parallel.packed_model import open_and_pack
    from skimhound.batch.problems import Problem, ProblemReport
    from skimhound.batch.tables import may_be_table, write_joined
    from skimhound.batch.verdicts import classifying

    if scheduler is not None and workers is not None:
        raise InputError("--workers is for this machine. With --scheduler, the cluster has its own workers.")
    examples = [*stated["like"], *stated["unlike"]]
    if "-" in examples and [*sources, *examples].count("-") > 1:
        raise InputError("Standard input can be read only once. Put the examples in a file.")
    read = [*sources, *examples, *filter(None, [model_path])]
    output_format = choose_destination("jsonl" if as_json else output_format, output, contents, read)
    model, packed = open_and_pack(model_path)
    extras = _with_topic(Extras(contents), model, delay, layout, **stated)
    is_spreadsheet = output_format in ("csv", "xlsx")
    if is_spreadsheet and any(may_be_table(source, layout) for source in sources):
        layout = replace(layout, keeps_cells=True)
    report = ProblemReport()
    has_read_a_page = False

    def verdicts() -> Iterator[FullVerdict]:
        nonlocal has_read_a_page
        for answer in answers:
            if not isinstance(answer, Problem):
                has_read_a_page = True
                yield answer
                continue
            report.add(answer)
            if is_spreadsheet or output_format == "jsonl":
                url, title, reason, _, cells = answer
                empty = dict.fromkeys(extras.fields)
                yield FullVerdict(url, title, reason=reason, model=model.name, extras=empty, cells=cells)

    def write() -> None:
        if is_spreadsheet:
            rows = ((verdict.cells, _flat(verdict)) for verdict in verdicts())
            is_mixed = layout.keeps_cells and len(sources) > 1
            write_joined(rows, [*Verdict("").to_dict(), *extras.fields], output_format, is_mixed=is_mixed)
        elif output_format == "jsonl":
            write_json_lines(verdict.to_dict() for verdict in verdicts())
        elif output_format == "bookmarks":
            write_bookmarks(verdict.to_dict() for verdict in verdicts())
        else:
            _write_table(verdicts(), model.categories, has_topic=extras.topic is not None)

    work = classifying(
        sources, layout, model, packed, extras, delay=delay, workers=workers, address=scheduler
    )
    with work as answers:
        if output and output_format == FOLDER:
            write_folder((verdict.to_dict() for verdict in verdicts()), output, *contents)
        else:
            with printing_to(output):
                write()
                if output and not has_read_a_page:
                    say(f'No page could be read, so "{output}" was not written.')
                    click.get_current_context().exit(report.exit_status)
    click.get_current_context().exit(report.exit_status)


def _with_topic(
    extras: "Extras",
    model: "Model",
    delay: float | None,
    layout: Layout,
    *,
    topic: Sequence[str],
    about: str | None,
    like: Sequence[str],
    unlike: Sequence[str],
    min_relevance: float | None,
) -> "Extras":
    if not (topic or like) and about is None:
        if unlike or min_relevance is not None:
            raise InputError("--unlike and --min-relevance need a topic. Give --about, --like or --topic.")
        return extras
    from classifier.topic import build_topic
    from crawler.inputs import read_examples
    from crawler.options import CrawlOptions

    plan = CrawlOptions(about=about, min_relevance=min_relevance, delay=delay).plan({})
    wanted, unwanted = (read_examples(each, plan.delay, layout) for each in (like, unlike))
    built = build_topic(model, categories=topic, about=about or "", examples=wanted, unlike=unwanted)
    return extras._replace(topic=built.to_dict(), line=plan.line)


def _flat(verdict: Verdict) -> dict[str, Any]:
    alternatives = "; ".join(f"{category} {score:.2f}" for category, score in verdict.alternatives)
    record = verdict.to_dict() | {"alternatives": alternatives, "terms": " ".join(verdict.terms)}
    # As in the CSV of `results`.
    return {name: int(value) if isinstance(value, bool) else value for name, value in record.items()}


def _write_table(verdicts: Iterable["FullVerdict"], categories: Iterable[str], *, has_topic: bool) -> None:
    rows = (
        (
            relevance_cell(verdict.extras.get("relevance")),
            "yes" if verdict.extras.get("on_topic") else "no",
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
    header = ("relevance", "on topic", "category", "score", "kind", "lang", "method", "title", "url")
    widths = (0, 0, category_width, 0, kind_width, 0, 0, TITLE_WIDTH, 0)
    first = 0 if has_topic else 2
    write_table(header[first:], (row[first:] for row in rows), widths[first:])
