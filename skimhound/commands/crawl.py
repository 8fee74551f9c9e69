"""`skimhound crawl`"""

from typing import Any

import click

from classifier.errors import InputError
from crawler.workers.tuning import collecting_rarely, keep_numpy_to_one_thread
from skimhound.commands.batch_options import column_option, encoding_option
from skimhound.commands.options import db_option, language_option, model_option, topic_options
from skimhound.shell import typed_text


@click.command()
@click.argument("seeds", type=typed_text, metavar="[SEED]...", nargs=-1)
@click.option(
    "--seeds",
    "seeds_file",
    metavar="FILE",
    help="Read seeds from a list, bookmarks, a PDF's links, a WARC file or a store.",
)
@topic_options
@language_option("Keep the finds to these languages, as in de,fr or German. Default: any.")
@column_option
@encoding_option
@model_option
@click.option(
    "--scope",
    type=click.Choice(["site", "domain", "web"]),
    help="The seeds' hosts (the default), their whole domains, or anywhere.",
)
@click.option("--max-pages", type=int, metavar="N", help="The budget of the whole crawl. Default: 1000.")
@click.option(
    "--max-time", metavar="TIME", help="End this run after so long, as in 90s, 30m or 2h. It can be resumed."
)
@click.option("--max-pages-per-host", type=int, metavar="N", help="Request at most N pages of one host.")
@click.option(
    "--include",
    type=typed_text,
    metavar="REGEX",
    multiple=True,
    help="Follow only URLs in which this regular expression is found. Repeatable.",
)
@click.option(
    "--exclude",
    type=typed_text,
    metavar="REGEX",
    multiple=True,
    help="Follow no URL in which this regular expression is found. Repeatable.",
)
@click.option("--max-depth", type=int, metavar="N", help="Follow at most N links from a seed.")
@click.option(
    "--follow",
    type=click.Choice(["on-topic", "all"]),
    help="Follow links from seeds and on-topic pages (the default), or from all pages.",
)
@click.option(
    "--documents",
    type=click.Choice(["read", "list"]),
    help="Read PDFs and plain text as pages (the default), or only list them. A crawl keeps its choice.",
)
@click.option(
    "--delay",
    type=float,
    metavar="SECONDS",
    help="The pause between requests to a host. Default: 1. Use 0 only on your own sites.",
)
@click.option(
    "--keep-going/--no-keep-going",
    default=None,
    help="Spend the whole budget, even if the subject seems exhausted.",
)
@click.option("--tunnel", type=int, metavar="N", help="Cross up to N off-topic pages in a row. Default: 0.")
@click.option(
    "--render", is_flag=True, default=None, help="Open pages that are empty script shells in a browser."
)
@click.option("--sitemaps/--no-sitemaps", default=None, help="Also rank the URLs in the seeds' sitemaps.")
@click.option(
    "--refresh", is_flag=True, help="Update the crawl: visit its pages again, and follow new links."
)
@click.option(
    "--refresh-pages",
    type=int,
    metavar="N",
    help="The budget of one refresh, apart from the crawl's. Default: as large as --max-pages.",
)
@click.option(
    "--warc", metavar="FILE", help="Add the on-topic replies to this WARC file (.warc or .warc.gz)."
)
@click.option(
    "--header",
    type=typed_text,
    metavar='"NAME: VALUE"',
    multiple=True,
    help="Send this header to the seeds' sites alone. It is never stored. Repeatable.",
)
@click.option(
    "--cookies", metavar="FILE", help="Send the cookies of a browser's cookies.txt. They are never stored."
)
@click.option(
    "--name", type=typed_text, metavar="NAME", help="Name the crawl, or resume the one of this name."
)
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Crawl with N processes. Default: 1.",
)
@db_option
@click.option("-s", "--set", "settings", metavar="SETTING=VALUE", multiple=True, help="A Scrapy setting.")
def crawl(model_path: str | None, settings: tuple[str, ...], workers: int, **given: Any) -> None:
    """Crawl from some seeds, and store the pages with their verdicts.

    With no --topic, --about or --like, the topic is "more like the seeds". The same command resumes a crawl.
    """
    keep_numpy_to_one_thread()
    with collecting_rarely():
        from crawler.options import CrawlOptions, seconds_in
        from skimhound.api.crawling import crawl_in_this_process
        from skimhound.crawl_report import print_summary

    given |= {name: given[name] or None for name in ("include", "exclude", "language")}
    given["max_time"] = None if given["max_time"] is None else seconds_in(given["max_time"])
    options = CrawlOptions(model=model_path, **given)
    summary = crawl_in_this_process(options, dict(map(_setting, settings)), workers)
    print_summary(summary)


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise InputError(f"-s takes SETTING=VALUE, not {text!r}.")
    return name, value
