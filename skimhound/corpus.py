"""`--text` and `--markdown`: the pages' contents, as fields of each record or as a folder of files."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from classifier.errors import InputError
from skimhound.destination import check_output, choose_format
from skimhound.output import counted
from skimhound.terminal import say
from storage.files.exports import Record

FOLDER = "folder"
"""The format of `-o FOLDER/`."""

_ENDINGS = {"text": ".txt", "markdown": ".md"}


def content_options(whose: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add both options, and pass the names of the fields that they ask for as `contents`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @click.option(
            "--text", is_flag=True, help=f"A corpus: {whose} main text, as JSON Lines, CSV or files."
        )
        @click.option(
            "--markdown", is_flag=True, help="The same as Markdown. With -o FOLDER/, a file for each page."
        )
        @wraps(command)
        def with_contents(**options: Any) -> None:
            contents = tuple(name for name in _ENDINGS if options.pop(name))
            command(contents=contents, **options)

        return with_contents

    return decorate


def choose_destination(
    given_format: str | None, output: str | None, contents: Sequence[str], sources: Sequence[str] = ()
) -> str:
    """The format. Raises InputError, before any work, if the output cannot take it or must not be written."""
    if output and (output.endswith(("/", os.sep)) or os.path.isdir(output)):  # noqa: PTH112
        _check_folder(output, given_format, contents, sources)
        return FOLDER
    or_folder = " For a file a page, end a folder's name with a slash." if contents else ""
    try:
        chosen = choose_format(given_format, output, "jsonl" if contents else "table")
    except InputError as error:
        raise InputError(f"{error}{or_folder}") from None
    if chosen == "xlsx" and (not output or output.lower().endswith(".gz")):
        raise InputError("A workbook needs a file, and is compressed already. Give -o FILE.xlsx.")
    if "markdown" in contents and chosen != "jsonl":
        # A line break in a cell can start a row in a spreadsheet, and so a formula.
        why = ", as CSV would lose its line breaks" if chosen == "csv" else ""
        raise InputError(f"--markdown writes JSON Lines or a folder{why}. Give -o FILE.jsonl or -o FOLDER/.")
    if contents and chosen not in ("jsonl", "csv", "xlsx"):
        raise InputError(
            f"--text writes JSON Lines or CSV, or a workbook. Give -o FILE.jsonl, .csv or .xlsx.{or_folder}"
        )
    check_output(output, sources)
    return chosen


def write_folder(records: Iterable[Record], path: str, content: str) -> None:
    from storage.files.page_folder import PageFolder, front_matter

    folder = PageFolder(path, _ENDINGS[content])
    for record in records:
        folder.add(record["url"], front_matter(record), record[content])
    say(f'Wrote {counted(folder.written, "file")} to "{path}".')
    if folder.kept:
        say(
            f"Warning: Left out {counted(len(folder.kept), 'page')} whose file has been edited or replaced, "
            f'such as "{folder.kept[0]}". Move such a file away to have it written anew.'
        )


def _check_folder(
    path: str, given_format: str | None, contents: Sequence[str], sources: Sequence[str]
) -> None:
    from storage.files.page_folder import check_folder

    if len(contents) != 1 or given_format:
        raise InputError(
            f'Cannot write "{path}": it is a folder. For a file a page, give either --markdown or --text, '
            "and no other format."
        )
    check_folder(path)
    folder = Path(os.path.realpath(path))
    for source in sources:
        if os.path.isdir(source) and folder.is_relative_to(os.path.realpath(source)):  # noqa: PTH112
            raise InputError(
                f'"{path}" is in the source "{source}", so its files would be read as pages. '
                "Write to a folder outside it."
            )
