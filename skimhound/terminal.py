"""Messages for people, on standard error."""

import re

import click

# Control characters and direction overrides could redraw or disguise a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")


def printable(text: str) -> str:
    """One line that is safe to show, whoever wrote the text."""
    return _UNPRINTABLE.sub(" ", text)


def say(message: str = "") -> None:
    click.echo(printable(message), err=True)
