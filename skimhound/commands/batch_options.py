"""Options of the commands that read sources, or print rows."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from skimhound.shell import typed_text, with_wildcards_expanded
from skimhound.terminal import say
from storage.files.layout import typed_layout


def _finite(_context: click.Context, _parameter: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and not math.isfinite(seconds):
        raise click.BadParameter("it must be a number of seconds.")
    return seconds


column_option = click.option(
    "--column",
    type=typed_text,
    metavar="FIELD=NAME",
    multiple=True,
    help="The column that holds url, label, title, text or html, by name or number: label=Topic.",
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="Of lists and text files. Default: detected."
)


def list_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that settle how a list is read, and pass them to the command as one `layout`."""

    @column_option
    @encoding_option
    @wraps(command)
    def with_layout(*, column: tuple[str, ...], encoding: str | None, **others: Any) -> None:
        command(layout=typed_layout(encoding, column, lambda message: say(f"Warning: {message}")), **others)

    return with_layout


sources_argument = click.argument(
    "sources",
    metavar="SOURCE...",
    nargs=-1,
    required=True,
    callback=lambda _context, _parameter, sources: with_wildcards_expanded(sources),
)
delay_option = click.option(
    "--delay",
    type=click.FloatRange(min=0),
    callback=_finite,
    metavar="SECONDS",
    help="The wait between requests to one host. Default: a polite one. Use 0 for your own sites.",
)
format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "jsonl"], case_sensitive=False),
    default="table",
    help="A table to read, or CSV or JSON Lines with every field. Default: table.",
)
