"""Options that several commands share."""

import click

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
