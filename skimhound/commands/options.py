"""Options that several commands share."""

from collections.abc import Callable

import click

from skimhound.shell import typed_text
from storage.locations import DEFAULT_DB

db_option = click.option(
    "--db",
    metavar="PATH|URL",
    envvar="SKIMHOUND_DB",
    default=DEFAULT_DB,
    help=f"The store: a file, or a postgresql:// URL. Default: $SKIMHOUND_DB, or ./{DEFAULT_DB}.",
)
model_option = click.option(
    "--model", "model_path", metavar="FILE", help="A model made by `train`, or `taught`. Default: built-in."
)


def language_option(purpose: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--language", type=typed_text, metavar="LANGUAGES", multiple=True, help=f"{purpose} Repeatable."
    )
