"""Options of the commands that read sources, or print rows."""

import math

import click


def _finite(_context: click.Context, _parameter: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and not math.isfinite(seconds):
        raise click.BadParameter("it must be a number of seconds.")
    return seconds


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
