"""Options that several commands share."""

import click

DEFAULT_DB = "skimhound.db"

db_option = click.option(
    "--db",
    metavar="PATH",
    envvar="SKIMHOUND_DB",
    default=DEFAULT_DB,
    help=f"The store. Default: $SKIMHOUND_DB, or ./{DEFAULT_DB}.",
)
model_option = click.option(
    "--model", "model_path", metavar="FILE", help="A model made by `train`, or `taught`. Default: built-in."
)
