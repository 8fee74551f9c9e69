"""Messages for people, on standard error."""

import click

from storage.files.exports import printable

__all__ = ["printable", "say"]


def say(message: str = "") -> None:
    click.echo(printable(message), err=True)
