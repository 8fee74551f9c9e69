import time

import click

from skimhound.output import counted
from skimhound.terminal import say

_SECONDS_BETWEEN_LOG_LINES = 10


@click.command()
@click.argument("source", metavar="FILE")
@click.argument("target", metavar="URL")
def copy(source: str, target: str) -> None:
    """Copy a store, whole, from a SQLite file to an empty PostgreSQL database."""
    from storage.copying import copy_store

    logged_at = time.monotonic()

    def log(rows: int) -> None:
        nonlocal logged_at
        if time.monotonic() - logged_at >= _SECONDS_BETWEEN_LOG_LINES:
            logged_at = time.monotonic()
            say(f"{rows:,} rows")

    copied = copy_store(source, target, log)
    crawls, pages = counted(copied.crawls, "crawl"), counted(copied.pages, "page")
    say(f"Copied {crawls}, with {pages}, to {copied.location}")
    say("To use it, give that URL as --db, or set SKIMHOUND_DB.")
