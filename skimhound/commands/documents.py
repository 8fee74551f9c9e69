from collections.abc import Iterable

import click

from skimhound.commands.batch_options import format_option
from skimhound.commands.options import db_option
from skimhound.commands.reading import announced_crawl, limit_option, name_option, write_rows
from skimhound.output import shortened, write_table
from storage.files.exports import Record


@click.command()
@db_option
@name_option
@limit_option
@format_option
def documents(db: str, name: str | None, limit: int | None, output_format: str) -> None:
    """List the PDFs and other files that a crawl saw links to, most promising first."""
    from storage.queries.results import read_documents
    from storage.store import open_store_to_read

    with open_store_to_read(db) as store, read_documents(store, announced_crawl(store, name)["name"]) as rows:
        write_rows(rows, rows.columns, output_format, limit, _write_table, "It has met no documents.")


def _write_table(rows: Iterable[Record]) -> None:
    lines = (
        (float(row["rank"]), _kind(row), shortened(row["anchor"]), row["url"], row["parent_url"])
        for row in rows
    )
    write_table(("rank", "type", "anchor", "url", "linked from"), lines)


def _kind(row: Record) -> str:
    if row["requested"]:
        return shortened(row["content_type"], 24)
    return shortened(row["url"].partition("?")[0].rpartition(".")[2].lower(), 24)
