import sys
from collections.abc import Iterable, Mapping
from typing import Any

import click

from skimhound.commands.batch_options import format_option
from skimhound.commands.options import db_option
from skimhound.output import counted, shortened, write_records, write_table
from skimhound.terminal import say

ROWS_ON_SCREEN = 40


@click.command()
@db_option
@click.option("--name", metavar="NAME", help="The crawl. Default: the latest.")
@click.option("--on-topic", is_flag=True, help="Only the pages that are on topic.")
@click.option("--category", metavar="CATEGORY", help="Only the pages of this category.")
@click.option(
    "--limit",
    type=click.IntRange(0, sys.maxsize),
    metavar="N",
    help=f"The first N pages; 0 for all. Default: all, or {ROWS_ON_SCREEN} in a table on a terminal.",
)
@format_option
def results(
    db: str, name: str | None, on_topic: bool, category: str | None, limit: int | None, output_format: str
) -> None:
    """Show what a crawl found, most relevant first."""
    from storage.results import Selection, choose_category, choose_crawl, read_results
    from storage.store import open_store

    cut_for_screen = limit is None and output_format == "table" and sys.stdout.isatty()
    with open_store(db) as store:
        crawl = choose_crawl(store, name)
        if category is not None:
            category = choose_category(store, crawl["name"], category)
        say(
            f"{'The latest crawl' if name is None else 'Crawl'}: {crawl['name']} (topic: {crawl['topic']}). "
            f"{counted(crawl['pages'], 'page')}, {crawl['on_topic']:,} on topic."
        )
        selection = Selection(crawl["name"], on_topic, category, limit or None)
        with read_results(store, selection) as rows:
            if output_format != "table":
                write_records(rows, list(rows.keys()), output_format)
            elif cut_for_screen:
                write_results_table(rows.fetchmany(ROWS_ON_SCREEN))
                if rows.fetchone():
                    say(f"These are the first {ROWS_ON_SCREEN}. For all of them, add --limit 0.")
            else:
                write_results_table(rows)


def write_results_table(rows: Iterable[Mapping[Any, Any]], origin: str = "") -> None:
    """URLs that start with `origin` are shown without it."""
    lines = (
        (
            row["relevance"],
            "yes" if row["on_topic"] else "no",
            row["category"] or _why_no_category(row),
            row["method"],
            shortened(row["title"] or row["error"] or row["reason"]),
            row["url"].removeprefix(origin),
        )
        for row in rows
    )
    write_table(("relevance", "on topic", "category", "method", "title", "url"), lines)


def _why_no_category(row: Mapping[str, Any]) -> str:
    if row["status"] is None:
        return "(failed)"
    if row["status"] >= 300:
        return f"(HTTP {row['status']})"
    if row["duplicate_of"]:
        return "(duplicate)"
    return "(cannot tell)" if row["method"] else "(not classified)"
