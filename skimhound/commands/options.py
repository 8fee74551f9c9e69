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


def topic_options(command: Callable[..., None]) -> Callable[..., None]:
    """They are passed as `topic`, `about`, `like`, `unlike` and `min_relevance`."""
    options = [
        click.option(
            "--topic",
            type=typed_text,
            metavar="CATEGORY",
            multiple=True,
            help="A category of the model. Repeatable.",
        ),
        click.option("--about", type=typed_text, metavar="WORDS", help="The topic, in a few words."),
        click.option(
            "--like", metavar="SOURCE", multiple=True, help="Example pages of the topic. Repeatable."
        ),
        click.option(
            "--unlike", metavar="SOURCE", multiple=True, help="Pages that are not wanted. Repeatable."
        ),
        click.option(
            "--min-relevance", type=float, metavar="X", help="Pages are on topic from X. Default: 0.5."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def language_option(purpose: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--language", type=typed_text, metavar="LANGUAGES", multiple=True, help=f"{purpose} Repeatable."
    )
