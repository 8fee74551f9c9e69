"""Options of the commands that read sources, or print rows."""

import codecs
import math
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from skimhound.terminal import say
from storage.files.layout import FIELDS, Layout


def _finite(_context: click.Context, _parameter: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and not math.isfinite(seconds):
        raise click.BadParameter("it must be a number of seconds.")
    return seconds


def _encoding(_context: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    if name is None:
        return None
    try:
        "a".encode(name).decode(name, "replace")
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise click.BadParameter("it must be an encoding, such as windows-1252 or shift_jis.") from None


def _columns(_context: click.Context, _parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        field, _, name = (" ".join(part.lower().split()) for part in pair.partition("="))
        if field not in FIELDS or not name:
            raise click.BadParameter(f"it must be FIELD=NAME, where FIELD is one of {', '.join(FIELDS)}.")
        columns[field] = name
    return columns


def list_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that settle how a list is read, and pass them to the command as one `layout`."""

    @click.option(
        "--column",
        "columns",
        metavar="FIELD=NAME",
        multiple=True,
        callback=_columns,
        help="The column that holds url, label, title, text or html, by name or number: label=Topic.",
    )
    @click.option(
        "--encoding", metavar="NAME", callback=_encoding, help="Of lists and text files. Default: detected."
    )
    @wraps(command)
    def with_layout(*, columns: dict[str, str], encoding: str | None, **others: Any) -> None:
        command(layout=Layout(encoding, columns, lambda message: say(f"Warning: {message}")), **others)

    return with_layout


sources_argument = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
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
