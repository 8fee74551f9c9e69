from typing import TYPE_CHECKING, Any

import click

from skimhound.commands.results import write_results_table
from skimhound.output import counted
from skimhound.terminal import say

if TYPE_CHECKING:
    from crawler.summary import CrawlSummary

TOPIC = "Food & Dining"
NARROW_TOPIC = "sourdough bread"


@click.command()
@click.option(
    "--db", metavar="PATH|URL", help="Keep the first crawl in this store. Default: a temporary one."
)
def demo(db: str | None) -> None:
    """Crawl two small bundled sites on this machine, and show the results."""
    from storage.files.drafts import temporary_folder

    with temporary_folder() as folder:
        origin, summary, rows = _crawl("demo_site", db or str(folder / "demo.db"), topic=(TOPIC,))
        say(f"Crawled a small magazine, served at {origin}, for pages on {TOPIC}.")
        say(f"{counted(summary.pages, 'page')} fetched, {summary.on_topic} on topic.")
        say(f"{counted(summary.held['topic'], 'link')} not followed, as only off-topic pages had them.")
        say("The gallery has only images, so it is classified by the pages that it links to.")
        say()
        write_results_table(rows, origin)
        say()
        origin, _, rows = _crawl("demo_bakery", str(folder / "narrow.db"), about=NARROW_TOPIC)
        say(f'A topic can be narrower than a category. Crawled the site of a bakery for "{NARROW_TOPIC}".')
        say("It has a PDF, and a page in German.")
        say()
        write_results_table(rows, origin)
    if db is None:
        say()
        say("To explore a store, run `skimhound demo --db skimhound.db`, then `skimhound serve --open`.")


def _crawl(site: str, db: str, **topic: Any) -> tuple[str, "CrawlSummary", list[dict[str, Any]]]:
    from crawler.options import CrawlOptions
    from skimhound.api.crawling import crawl_in_this_process
    from skimhound.api.stored import Crawl
    from skimhound.demo_server import serve_demo_site

    with serve_demo_site(site) as origin:
        summary = crawl_in_this_process(CrawlOptions(seeds=(origin,), delay=0, db=db, **topic))
    return origin, summary, Crawl(db, summary.name).results()
