from collections.abc import Iterable

import click

from skimhound.commands.batch_options import format_option
from skimhound.commands.options import db_option
from skimhound.commands.reading import announced_crawl, limit_option, name_option, write_rows
from skimhound.moments import parse_moment
from skimhound.output import relevance_cell, shortened, write_table
from storage.files.exports import Record


@click.command()
@db_option
@name_option
@click.option(
    "--since",
    metavar="WHEN",
    help="Only documents first seen or changed since a date, a time, or a span like 7d.",
)
@limit_option
@format_option
def documents(db: str, name: str | None, since: str | None, limit: int | None, output_format: str) -> None:
    """List the PDFs and other files that a crawl saw links to, read or not, most promising first."""
    from storage.queries.results import read_documents
    from storage.store import open_store_to_read

    moment = None if since is None else parse_moment(since)
    if_none = "It has met no documents." if since is None else "No document is new or changed since then."
    with (
        open_store_to_read(db) as store,
        read_documents(store, announced_crawl(store, name)["name"], moment) as rows,
    ):
        write_rows(rows, rows.columns, output_format, limit, _write_table, if_none)


def _write_table(rows: Iterable[Record]) -> None:
    lines = (
        (
            relevance_cell(row["relevance"]),
            float(row["rank"]),
            _kind(row),
            row["first_seen_at"][: len("2025-03-01")],
            shortened(row["anchor"]),
            row["url"],
            row["parent_url"],
            "yes" if row["is_read"] else f"no. {row['reason']}",
        )
        for row in rows
    )
    write_table(("relevance", "rank", "type", "first seen", "anchor", "url", "linked from", "read"), lines)


def _kind(row: Record) -> str:
    return shortened(row["content_type"] or row["url"].partition("?")[0].rpartition(".")[2].lower(), 24)
