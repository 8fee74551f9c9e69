from typing import TYPE_CHECKING

import click

from classifier.errors import InputError
from skimhound.commands.batch_options import format_option, list_options
from skimhound.commands.options import db_option
from skimhound.commands.reading import name_option
from skimhound.output import counted, write_records, write_table
from skimhound.shell import command_for_crawl, typed_text
from skimhound.terminal import say
from storage.files.exports import Record
from storage.files.layout import Layout

if TYPE_CHECKING:
    from crawler.marks import Written
    from crawler.rescoring import Rescored
    from crawler.revising import Revised
    from storage.files.marks import Answer

_CHANGES_IN_TABLE = 10


@click.command()
@db_option
@name_option
@click.option("--wanted", type=typed_text, metavar="URL", multiple=True, help="A page you want. Repeatable.")
@click.option(
    "--unwanted", type=typed_text, metavar="URL", multiple=True, help="A page you do not want. Repeatable."
)
@click.option("--clear", type=typed_text, metavar="URL", multiple=True, help="Take a mark back. Repeatable.")
@click.option(
    "--from",
    "files",
    metavar="FILE",
    multiple=True,
    help="A table or JSON Lines with url and mark, or - for standard input.",
)
@click.option("--teach", is_flag=True, help="Learn from these marks, even on pages that an audit has shown.")
@list_options
@format_option
def mark(
    db: str,
    name: str | None,
    files: tuple[str, ...],
    teach: bool,
    layout: Layout,
    output_format: str,
    **urls: tuple[str, ...],
) -> None:
    """Say which of a crawl's pages you want. The topic learns from it, with no request."""
    from crawler.marks import mark_pages
    from storage.files.marks import read_marks_file
    from storage.queries.results import choose_crawl
    from storage.store import open_store

    kinds: tuple[Answer, ...] = ("wanted", "unwanted", "clear")
    answers = [(url, kind) for kind in kinds for url in urls[kind]]
    answers += [answer for file in files for answer in read_marks_file(file, layout)]
    if not answers:
        raise InputError("Give --wanted URL, --unwanted URL, --clear URL or --from FILE.")
    with open_store(db) as store:
        crawl = choose_crawl(store, name)
        revised, written = mark_pages(store, crawl["name"], answers, teach=teach)
    _tell_what_was_written(written, crawl["name"])
    say(changes_of(revised))
    write_changes(revised, output_format)
    tell_how_to_go_on(crawl, db, revised)


def write_changes(revised: "Revised | Rescored", output_format: str) -> None:
    changes = {"gained": revised.gained, "lost": revised.lost}
    if output_format == "table":
        rows = [(kind, url) for kind in changes for url in changes[kind][:_CHANGES_IN_TABLE]]
        write_table(("find", "url"), rows)
        if max(map(len, changes.values())) > _CHANGES_IN_TABLE:
            say(f"These are the first {_CHANGES_IN_TABLE} of each kind.")
    else:
        records = ({"find": kind, "url": url} for kind in changes for url in changes[kind])
        write_records(records, ("find", "url"), output_format)


def _tell_what_was_written(written: "Written", name: str) -> None:
    say(f"Changed {counted(len(written.marks), 'mark')} in the crawl {name}.")
    if written.audit_answers:
        say(
            f"The audit has shown {len(written.audit_answers):,} of these pages, so their marks count as its "
            "answers and teach nothing. To learn from them, add --teach."
        )


def changes_of(revised: "Revised | Rescored") -> str:
    counts = {"gained": len(revised.gained), "lost": len(revised.lost)}
    changes = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    return f"Now {counted(revised.finds, 'find')}{f': {changes}' if changes else ', as before'}."


def tell_how_to_go_on(crawl: Record, db: str, revised: "Revised") -> None:
    if revised.queued and crawl["state"] != "running":
        command = command_for_crawl("crawl", crawl["name"], db)
        say(f"{counted(revised.queued, 'link')} to follow. Go on: {command}")
