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
@click.option("--unvisited", is_flag=True, help="Only the hosts that were linked to, and never requested.")
@limit_option
@format_option
def sites(db: str, name: str | None, unvisited: bool, limit: int | None, output_format: str) -> None:
    """Rank a crawl's hosts by their finds. Those that were only linked to may make good seeds."""
    from storage.queries.overview import Site, list_sites
    from storage.store import open_store_to_read

    with open_store_to_read(db) as store:
        found = list_sites(store, announced_crawl(store, name)["name"])
    rows = (site._asdict() for site in found if not (unvisited and site.pages))
    if_none = "No on-topic page links to an unvisited host." if unvisited else "It has requested nothing yet."
    write_rows(rows, Site._fields, output_format, limit, _write_table, if_none)


def _write_table(rows: Iterable[Record]) -> None:
    lines = (
        (row["host"], row["finds"], row["pages"], row["linked_from"], shortened(row["title"]), row["url"])
        for row in rows
    )
    write_table(("host", "finds", "pages", "linked from", "best page or link", "url"), lines)
