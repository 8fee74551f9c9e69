import click

from skimhound.commands.batch_options import format_option
from skimhound.commands.options import db_option
from skimhound.output import shortened, write_records, write_table
from skimhound.shell import typed_text
from skimhound.terminal import say


@click.command()
@db_option
@click.option("--name", type=typed_text, metavar="NAME", help="List only this crawl.")
@click.option("--delete", type=typed_text, metavar="NAME", help="Delete this crawl, with all its pages.")
@format_option
def crawls(db: str, name: str | None, delete: str | None, output_format: str) -> None:
    """List the crawls in a store, latest first, or delete one."""
    from storage.crawls import delete_crawl
    from storage.queries.results import choose_crawl, list_crawls
    from storage.store import open_store, open_store_to_read

    if name is not None and delete is not None:
        raise click.UsageError("Give --name or --delete, not both.")
    with open_store_to_read(db) if delete is None else open_store(db) as store:
        if delete is not None:
            choose_crawl(store, delete)
            delete_crawl(store, delete)
            say(f"Deleted the crawl {delete}.")
            return
        columns, rows = list_crawls(store)
        if name is not None:
            rows = [choose_crawl(store, name)]
    if not rows:
        say(f"{store.location} holds no crawl yet.")
    if output_format != "table":
        write_records(rows, columns, output_format)
        return
    lines = (
        (
            row["name"],
            shortened(row["topic"]),
            row["pages"],
            row["finds"],
            row["updated_at"][:16].replace("T", " "),
            row["stop_reason"] or "running",
        )
        for row in rows
    )
    write_table(("name", "topic", "pages", "finds", "last run (utc)", "state"), lines)
