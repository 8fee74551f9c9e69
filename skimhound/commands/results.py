import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, get_args

import click

from classifier.errors import InputError
from classifier.languages.names import language_codes
from classifier.verdict import Kind
from skimhound.commands.options import db_option, language_option
from skimhound.commands.reading import announce, limit_option, name_option, write_rows
from skimhound.corpus import FOLDER, choose_destination, content_options, write_folder
from skimhound.destination import export_format_option, output_option, printing_to
from skimhound.moments import parse_moment
from skimhound.output import relevance_cell, shortened, write_bookmarks, write_table
from skimhound.shell import command_for_crawl, typed_text
from skimhound.terminal import say

if TYPE_CHECKING:
    from crawler.options import Plan
    from storage.store import Store

_PAGES_THAT_TAKE_A_WHILE = 2000


@click.command()
@db_option
@name_option
@click.option(
    "--finds", "finds_only", is_flag=True, help="Only on-topic pages, without listings and duplicates."
)
@click.option("--on-topic", "on_topic_only", is_flag=True, help="Only the pages that are on topic.")
@click.option("--category", type=typed_text, metavar="CATEGORY", help="Only the pages of this category.")
@click.option(
    "--kind", type=click.Choice(get_args(Kind), case_sensitive=False), help="Only the pages of this kind."
)
@language_option("Only the pages in these languages, as in de,fr or German.")
@click.option(
    "--search",
    type=typed_text,
    metavar="WORDS",
    help='Only pages with all these words, "a phrase" or a prefix*.',
)
@click.option(
    "--min-relevance", type=click.FloatRange(0, 1), metavar="X", help="Only pages at least this relevant."
)
@click.option(
    "--since",
    metavar="WHEN",
    help="Only pages first seen or changed since a date, a time, or a span like 7d.",
)
@click.option(
    "--vanished", "vanished_only", is_flag=True, help="Only pages that a refresh found gone (--since then)."
)
@limit_option
@content_options("the finds'")
@export_format_option
@output_option
def results(
    db: str,
    name: str | None,
    category: str | None,
    language: tuple[str, ...],
    since: str | None,
    limit: int | None,
    contents: tuple[str, ...],
    output_format: str | None,
    output: str | None,
    **filters: Any,
) -> None:
    """Show what a crawl found: finds first, and the most relevant first."""
    from storage.queries.results import (
        Selection,
        choose_category,
        choose_crawl,
        corpus_columns,
        read_corpus,
        read_results,
    )
    from storage.search import count_unindexed, parse_search
    from storage.store import open_store_to_read

    if math.isnan(filters["min_relevance"] or 0):
        raise InputError("--min-relevance must be a number from 0 to 1.")
    filters["languages"] = language_codes(language)
    output_format = choose_destination(output_format, output, contents)
    moment = None if since is None else parse_moment(since)
    is_search = filters["search"] is not None and parse_search(filters["search"])
    with open_store_to_read(db, to_search=bool(is_search)) as store:
        crawl = choose_crawl(store, name)
        if category is not None:
            category = choose_category(store, crawl["name"], category)
        announce(crawl, is_latest=name is None)
        plan = _plan_of(store, crawl["name"])
        if plan.language:
            say(f"It keeps to {plan.language_names}: a page in another language is no find.")
        if filters["min_relevance"] is not None:
            _tell_how_to_move_the_line(plan.line, crawl["name"], db, filters["min_relevance"])
        if is_search and (new_pages := count_unindexed(store, crawl["name"])) >= _PAGES_THAT_TAKE_A_WHILE:
            later = (
                "The store is read-only, so each search must"
                if store.is_temporary
                else "Later searches will not"
            )
            say(f"Indexing {new_pages:,} new pages. {later} wait for this.")
        selection = Selection(crawl["name"], category=category, since=moment, limit=limit or None, **filters)
        if output and output_format == FOLDER:
            with read_corpus(store, selection, contents) as texts:
                write_folder(texts, output, *contents)
            return
        if contents:
            columns = corpus_columns(contents)
            with printing_to(output), read_corpus(store, selection, contents) as texts:
                write_rows(texts, columns, output_format, limit, write_results_table, "No find matches.")
            return
        with printing_to(output), read_results(store, selection) as rows:
            if output_format == "bookmarks":
                write_bookmarks(filter(_is_worth_a_bookmark, rows))
            else:
                write_rows(rows, rows.columns, output_format, limit, write_results_table, "No page matches.")


def _plan_of(store: "Store", name: str) -> "Plan":
    from crawler.options import CrawlOptions
    from storage.crawls import named_crawl

    with store.session() as session:
        return CrawlOptions().plan(named_crawl(session, name).options)


def _tell_how_to_move_the_line(line: float, name: str, db: str, least: float) -> None:
    if least < line:
        command = command_for_crawl("rescore", name, db, "--min-relevance", f"{least:g}")
        say(f"Here --min-relevance only narrows: finds still start at {line:g}. To move that line: {command}")


def _is_worth_a_bookmark(row: Mapping[Any, Any]) -> bool:
    return 200 <= (row["status"] or 0) < 400 and not (row["error"] or row["vanished_at"])


def write_results_table(rows: Iterable[Mapping[Any, Any]], origin: str = "") -> None:
    """URLs that start with `origin` are shown without it."""
    lines = (
        (
            relevance_cell(row["relevance"]),
            _standing(row),
            row["category"] or _why_no_category(row),
            row["kind"],
            row["language"],
            row["method"],
            shortened(row["title"] or row["error"] or row["reason"]),
            row["url"].removeprefix(origin),
        )
        for row in rows
    )
    write_table(("relevance", "find", "category", "kind", "lang", "method", "title", "url"), lines)


def _standing(row: Mapping[str, Any]) -> str:
    if row["vanished_at"]:
        return "vanished"
    if row["mark"]:
        return str(row["mark"])
    if row["duplicate_of"]:
        return "duplicate"
    if row["on_topic"]:
        return "listing" if row["is_listing"] else "yes"
    return "no"


def _why_no_category(row: Mapping[str, Any]) -> str:
    if row["status"] is None:
        return "(failed)"
    if row["status"] >= 300:
        return f"(HTTP {row['status']})"
    return "(cannot tell)" if row["method"] else "(not classified)"
