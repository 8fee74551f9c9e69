from pathlib import Path

import click

from classifier.errors import InputError
from skimhound.commands.options import db_option
from skimhound.commands.reading import name_option
from skimhound.destination import check_output, printing_to
from skimhound.output import write_json_lines
from skimhound.shell import command_for_crawl
from skimhound.terminal import say

_FORMAT_BY_ENDING = {".html": "html", ".htm": "html", ".jsonl": "jsonl", ".json": "jsonl", ".txt": "table"}


@click.command()
@db_option
@name_option
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "jsonl", "html"], case_sensitive=False),
    help="Text to read, one JSON object, or a web page. Default: table.",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    callback=lambda _context, _parameter, path: None if path == "-" else path,
    help="Write to this file, whole or not at all. Its ending tells the format: .html, .jsonl, .txt.",
)
def report(db: str, name: str | None, output_format: str | None, output: str | None) -> None:
    """Tell how a collection was made and, after `review --audit`, how precise it is."""
    from crawler.report import make_report
    from skimhound.methods_report import as_html, as_record, as_text
    from storage.queries.results import choose_crawl
    from storage.store import open_store_to_read

    if output is not None and output_format is None:
        output_format = _FORMAT_BY_ENDING.get(Path(output.lower().removesuffix(".gz")).suffix)
        if output_format is None:
            raise InputError(f'The ending of "{output}" does not tell its format. Use .html, .jsonl or .txt.')
    check_output(output)
    with open_store_to_read(db) as store:
        made = make_report(store, choose_crawl(store, name)["name"])
    audit_command = command_for_crawl("review", made.crawl, db, "--audit")
    with printing_to(output):
        if output_format == "jsonl":
            write_json_lines([as_record(made)])
        elif output_format == "html":
            print(as_html(made, audit_command))
        else:
            print(*as_text(made, audit_command), sep="\n")
    if output is not None:
        say(f"Wrote the report on the crawl {made.crawl} to {output}.")
