"""The `skimhound` command: finds the subcommand, and turns errors into one line and an exit status."""

import gc
import re
from importlib import import_module
from itertools import pairwise
from typing import Any

import click

from classifier.errors import InputError, SkimhoundError
from crawler.workers.tuning import collect_rarely
from skimhound.streams import guard_standard_streams
from skimhound.terminal import say

COMMANDS = (
    "demo",
    "crawl",
    "results",
    "documents",
    "sites",
    "why",
    "rescore",
    "mark",
    "review",
    "report",
    "crawls",
    "copy",
    "classify",
    "train",
    "evaluate",
    "cluster",
    "serve",
    "pair",
)

_URL_WITH_PASSWORD = re.compile(
    r"postgres(?:ql)?(?:\+\w+)?:(?!\s).*(?::.*@|password)", re.IGNORECASE | re.DOTALL
)


class _Commands(click.Group):
    """Each command is the function of the same name in its module under `skimhound.commands`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"skimhound.commands.{cmd_name}"), cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if _misplaces_a_password(args):
            raise click.UsageError(
                "A store's URL goes after a command's --db, or last in `copy FILE URL`.", ctx
            )
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SkimhoundError as error:
            say(f"Error: {error}")
            ctx.exit(2 if isinstance(error, InputError) else 1)


def _misplaces_a_password(args: list[str]) -> bool:
    """In any other place it would be quoted in a message, or stored as a name."""
    checked = args[:2] if args[:1] == ["copy"] and len(args) == 3 else args
    return any(
        _URL_WITH_PASSWORD.search(word)
        for before, word in pairwise(["", *checked])
        if before not in ("--db", "-s", "--set") and not word.startswith(("--db=", "--set=", "-s"))
    )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="skimhound")
def cli() -> None:
    """Crawl the pages on one topic, and tell what a page is about."""


def main() -> None:
    collect_rarely()
    guard_standard_streams()
    try:
        # On Windows, click would take a regular expression or a search for a pattern of files.
        cli(prog_name="skimhound", windows_expand_args=False)
    except SkimhoundError as error:  # From --help or --version, which print before any command runs.
        say(f"Error: {error}")
        raise SystemExit(1) from error
    finally:
        gc.freeze()  # Python's last collections would only delay the exit.
