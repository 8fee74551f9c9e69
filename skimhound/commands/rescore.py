import time
from typing import Any

import click

from skimhound.commands.batch_options import format_option
from skimhound.commands.mark import changes_of, write_changes
from skimhound.commands.options import db_option, language_option
from skimhound.commands.reading import announced_crawl, name_option
from skimhound.output import counted
from skimhound.shell import command_for_crawl, typed_text
from skimhound.terminal import say

_SECONDS_BETWEEN_LOG_LINES = 10


@click.command()
@db_option
@name_option
@click.option("--model", metavar="FILE", help="A model made by `train`. Default: the crawl's own.")
@click.option(
    "--topic", type=typed_text, metavar="CATEGORY", multiple=True, help="A category of the model. Repeatable."
)
@click.option("--about", type=typed_text, metavar="WORDS", help="The topic, in a few words.")
@click.option("--like", metavar="SOURCE", multiple=True, help="Example files or stored URLs. Repeatable.")
@click.option("--unlike", metavar="SOURCE", multiple=True, help="Pages that are not wanted. Repeatable.")
@click.option(
    "--extend", is_flag=True, help="Add to the crawl's topic. Without this, a new topic replaces it."
)
@click.option("--min-relevance", type=float, metavar="X", help="Move the line: pages are on topic from X.")
@language_option("Keep the finds to these languages, or to `any`. Default: the crawl's own.")
@format_option
def rescore(db: str, name: str | None, output_format: str, extend: bool, **given: Any) -> None:
    """Judge a crawl's stored pages again, with another model, topic or language and no network."""
    from crawler.options import CrawlOptions
    from crawler.rescoring import rescore_crawl
    from storage.store import open_store

    given["language"] = given["language"] or None
    options = CrawlOptions(**given)
    with open_store(db) as store:
        crawl: str = announced_crawl(store, name)["name"]
        changes = rescore_crawl(store, crawl, options, _ProgressLog(), extends=extend)
        store.checkpoint()
    say(f"Rescored {counted(changes.pages, 'page')} (topic: {changes.topic}; model: {changes.model}).")
    recategorised = f" {counted(changes.new_categories, 'page')} changed category." * bool(
        changes.new_categories
    )
    say(changes_of(changes) + recategorised)
    write_changes(changes, output_format)
    if changes.queued:
        say(f"{counted(changes.queued, 'link')} to follow. Go on: {command_for_crawl('crawl', crawl, db)}")


class _ProgressLog:
    def __init__(self) -> None:
        self._logged_at = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() - self._logged_at >= _SECONDS_BETWEEN_LOG_LINES:
            self._logged_at = time.monotonic()
            say(f"{done:,} of {total:,} pages")
