from collections.abc import Iterable
from typing import Any

import click

from classifier.verdict import Verdict
from skimhound import load_model
from skimhound.commands.batch_options import delay_option, format_option, sources_argument
from skimhound.commands.options import model_option
from skimhound.output import TITLE_WIDTH, shortened, write_csv, write_json_lines, write_table

_CANNOT_TELL = "(cannot tell)"


@click.command()
@sources_argument
@model_option
@click.option("--json", "as_json", is_flag=True, help="One JSON line for each page, as --format jsonl.")
@format_option
@delay_option
def classify(
    sources: tuple[str, ...], model_path: str | None, as_json: bool, output_format: str, delay: float | None
) -> None:
    """Tell what each page is about.

    A SOURCE is a URL, an HTML or text file, a folder, a list of URLs, CSV, JSON Lines,
    or - for standard input.
    """
    from skimhound.batch.problems import Problem, ProblemReport
    from skimhound.batch.verdicts import classify_rows
    from storage.files.sources import read_sources

    rows = read_sources(sources)
    model = load_model(model_path)
    output_format = "jsonl" if as_json else output_format
    report = ProblemReport()

    def verdicts() -> Iterable[Verdict]:
        for answer in classify_rows(model, rows, delay):
            if not isinstance(answer, Problem):
                yield answer
                continue
            report.add(answer)
            if output_format != "table":
                yield Verdict(answer.row.url, answer.row.title, reason=str(answer), model=model.name)

    if output_format == "jsonl":
        write_json_lines(verdict.to_dict() for verdict in verdicts())
    elif output_format == "csv":
        write_csv(map(_flat, verdicts()), list(Verdict("").to_dict()))
    else:
        _write_table(verdicts(), model.categories)
    click.get_current_context().exit(report.exit_status)


def _flat(verdict: Verdict) -> dict[str, Any]:
    alternatives = "; ".join(f"{category} {score:.2f}" for category, score in verdict.alternatives)
    return verdict.to_dict() | {"alternatives": alternatives, "terms": " ".join(verdict.terms)}


def _write_table(verdicts: Iterable[Verdict], categories: Iterable[str]) -> None:
    rows = (
        (
            verdict.category or _CANNOT_TELL,
            verdict.score,
            verdict.method,
            shortened(verdict.title),
            f"{verdict.url}  ({verdict.reason})" if verdict.reason else verdict.url,
        )
        for verdict in verdicts
    )
    widths = (max(map(len, [_CANNOT_TELL, *categories])), 0, 0, TITLE_WIDTH, 0)
    write_table(("category", "score", "method", "title", "url"), rows, widths)
