"""What the commands that read a crawl share."""

import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import click

from skimhound.output import counted, write_records
from skimhound.shell import typed_text
from skimhound.terminal import say
from storage.files.exports import Record

if TYPE_CHECKING:
    from storage.store import Store

ROWS_ON_SCREEN = 40

name_option = click.option("--name", type=typed_text, metavar="NAME", help="The crawl. Default: the latest.")
limit_option = click.option(
    "--limit",
    type=click.IntRange(0, sys.maxsize),
    metavar="N",
    help=f"The first N rows; 0 for all. Default: all, or {ROWS_ON_SCREEN} in a table on a terminal.",
)


def announce(crawl: Record, *, is_latest: bool) -> None:
    vanished = crawl["vanished_finds"]
    others = max(crawl["on_topic"] - crawl["finds"] - vanished, 0)
    say(
        f"{'The latest crawl' if is_latest else 'Crawl'}: {crawl['name']} (topic: {crawl['topic']}). "
        f"{counted(crawl['pages'], 'page')}, {counted(crawl['finds'], 'find')}"
        + (f", {vanished:,} more that vanished" if vanished else "")
        + (f", and {others:,} more on topic as a listing or duplicate." if others else ".")
    )


def announced_crawl(store: "Store", name: str | None) -> dict[str, Any]:
    from storage.queries.results import choose_crawl

    crawl = choose_crawl(store, name)
    announce(crawl, is_latest=name is None)
    return crawl


def write_rows(
    rows: Iterable[Record],
    columns: Sequence[str],
    output_format: str,
    limit: int | None,
    as_table: Callable[[Iterable[Record]], None],
    if_none: str,
) -> None:
    """`limit` is that of `--limit`."""
    cut_for_screen = limit is None and output_format == "table" and sys.stdout.isatty()
    remaining = iter(rows)
    first = list(islice(remaining, 1))
    if not first:
        say(if_none)
    shown = islice(chain(first, remaining), ROWS_ON_SCREEN if cut_for_screen else limit or None)
    if output_format == "table":
        as_table(shown)
    else:
        write_records(shown, columns, output_format)
    if cut_for_screen and next(remaining, None):
        say(f"These are the first {ROWS_ON_SCREEN}. For all of them, add --limit 0.")
