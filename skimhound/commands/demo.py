from contextlib import ExitStack

import click

from skimhound.commands.results import write_results_table
from skimhound.output import counted
from skimhound.terminal import say

TOPIC = "Food & Dining"


@click.command()
@click.option("--db", metavar="PATH|URL", help="Keep the crawl in this store. Default: a temporary one.")
def demo(db: str | None) -> None:
    """Crawl a small bundled site on this machine, and show the results."""
    from crawler.options import CrawlOptions
    from skimhound.api.crawling import crawl_in_this_process
    from skimhound.demo_server import serve_demo_site
    from storage.files.drafts import temporary_folder
    from storage.queries.results import Selection, read_results
    from storage.store import open_store

    with ExitStack() as stack:
        origin = stack.enter_context(serve_demo_site())
        path = db or str(stack.enter_context(temporary_folder()) / "demo.db")
        summary = crawl_in_this_process(CrawlOptions(seeds=(origin,), topic=(TOPIC,), delay=0, db=path))
        say(f"Crawled a small magazine, served at {origin}, for pages on {TOPIC}.")
        say(f"{counted(summary.pages, 'page')} fetched, {summary.on_topic} on topic.")
        say(f"{counted(summary.held['topic'], 'link')} not followed, as only off-topic pages had them.")
        say("The gallery has only images, so it is classified by the pages that it links to.")
        if db is None:
            say("To explore the store, run `skimhound demo --db skimhound.db`, then `skimhound results`.")
        say()
        with open_store(path) as store, read_results(store, Selection(summary.name)) as rows:
            write_results_table(rows, origin)
