"""Write the manual's page of commands and options from the commands' own help."""

import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path

import click

from skimhound.cli import COMMANDS, cli

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "commands.md"
WIDTH = 116
INTRODUCTION = """\
# Commands

This page has what `skimhound COMMAND --help` prints for every command. `skimhound --version` prints the
version. The rules behind the options are in [Crawling](crawling.md), [Classifying](classifying.md),
[Sources](sources.md) and [Results](results.md).

Do not edit this page. `python -m tools.write_reference` writes it from the commands."""


def reference() -> str:
    contents = ", ".join(f"[`{name}`](#{name})" for name in COMMANDS)
    blocks = [INTRODUCTION, _wrapped(f"The commands are {contents}.")]
    for name in COMMANDS:
        blocks.extend(_section(name))
    return "\n\n".join(blocks) + "\n"


def _section(name: str) -> Iterator[str]:
    command = cli.get_command(click.Context(cli), name)
    assert command is not None
    context = click.Context(command)
    yield f"## {name}"
    yield f"```text\nskimhound {name} {' '.join(command.collect_usage_pieces(context))}\n```"
    yield from map(_wrapped, inspect.cleandoc(command.help or "").split("\n\n"))
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    records = filter(None, (option.get_help_record(context) for option in options))
    if items := [_wrapped(f"- `{flags}`: {_escaped(meaning)}", "  ") for flags, meaning in records]:
        yield "\n".join(items)


def _escaped(text: str) -> str:
    """Markdown would take these for a tag, emphasis or a formula."""
    return text.translate({ord(character): f"\\{character}" for character in "<*$"})


def _wrapped(text: str, indent: str = "") -> str:
    words = " ".join(text.split())
    return textwrap.fill(words, WIDTH, subsequent_indent=indent, break_on_hyphens=False)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8", newline="\n")
    print(PAGE)
