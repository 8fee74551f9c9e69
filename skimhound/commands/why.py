import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from classifier.verdict import relevance_text
from skimhound.commands.batch_options import format_option
from skimhound.commands.options import db_option
from skimhound.commands.reading import announced_crawl, name_option
from skimhound.output import write_csv, write_json_lines
from skimhound.shell import command_for_crawl, typed_text
from skimhound.terminal import printable

if TYPE_CHECKING:
    from crawler.why import Explanation

_LINK_FATES = {
    "done": "requested",
    "waiting": "waiting for probes",
    "leased": "being requested",
    "deferred": "to be tried again",
    "queued": "queued",
}
_WAYS = {"sitemap": "its sitemap ", "entry": "its entry "}


@click.command()
@click.argument("url", type=typed_text)
@db_option
@name_option
@format_option
def why(url: str, db: str, name: str | None, output_format: str) -> None:
    """Tell how a crawl came to a URL, or why it did not fetch it or follow its links."""
    from classifier.urls import user_url
    from crawler.why import explain
    from storage.store import open_store_to_read

    user_url(url)
    with open_store_to_read(db) as store:
        answer = explain(store, announced_crawl(store, name)["name"], url)
    record = asdict(answer)
    if output_format == "jsonl":
        write_json_lines([record])
    elif output_format == "csv":
        nested = {key: value for key, value in record.items() if isinstance(value, list | tuple | dict)}
        flat = record | {key: json.dumps(value, ensure_ascii=False) for key, value in nested.items()}
        write_csv([flat], list(flat))
    else:
        for label, text in _lines(answer, db):
            print(f"{label:<10}{printable(text)}")


def _lines(answer: "Explanation", db: str) -> Iterator[tuple[str, str]]:
    yield "URL", answer.url
    verb = {"fetched": "Fetched", "waiting": "Fetched", "failed": "Failed"}.get(answer.state, "Not fetched")
    yield "Answer", f"{verb}. {answer.reason}"
    for number, step in enumerate(answer.path):
        link = f'"{step["anchor"]}" ' if step["anchor"] else _WAYS.get(step["via"], "")
        relevance = "" if step["relevance"] is None else f" (relevance {relevance_text(step['relevance'])})"
        yield ("", f"-> {link}{step['url']}{relevance}") if number else ("Path", step["url"] + relevance)
    if answer.rank is not None:
        anchor = f', anchor "{answer.anchor}"' if answer.anchor else ""
        rank = f"rank {answer.rank:.2f} of 1 (the most promising go first)"
        yield "Link", f"{rank}{anchor}{_decided_by(answer.link_words)}"
    if answer.title:
        yield "Title", answer.title
    if answer.relevance is not None:
        words = _decided_by(answer.page_words, "deciding" if answer.on_topic else "its nearest")
        yield "Page", f"relevance {relevance_text(answer.relevance)}{words}"
    if answer.category:
        yield "Category", answer.category + _decided_by(answer.category_words)
    if answer.links_reason:
        fates = ", ".join(
            f"{n:,} {_LINK_FATES.get(fate, f'held ({fate})')}" for fate, n in answer.links.items()
        )
        yield "Its links", answer.links_reason + (f" Of their targets: {fates}." if fates else "")
    for note in answer.notes:
        yield "Note", note
    if answer.remedy is not None:
        yield "To go on", command_for_crawl("crawl", answer.crawl, db, *answer.remedy)


def _decided_by(words: list[str], kind: str = "deciding") -> str:
    return f"; {kind} words: {', '.join(words)}" if words else ""
