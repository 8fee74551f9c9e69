"""Where results go, and in what format: `-o FILE` and `--format`."""

import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import BinaryIO, cast

import click

from classifier.errors import InputError
from storage.files.atomic import atomic_file, check_writable

_FORMAT_BY_ENDING = {
    ".csv": "csv",
    ".xlsx": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".html": "bookmarks",
    ".htm": "bookmarks",
    ".txt": "table",
}

output_option = click.option(
    "-o",
    "--output",
    metavar="FILE",
    callback=lambda _context, _parameter, path: None if path == "-" else path,
    help="Write to this file, whole or not at all. Its ending tells the format: .csv, .xlsx, .jsonl, "
    ".html, .txt. With --markdown or --text, it can be a FOLDER/.",
)
export_format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "xlsx", "jsonl", "bookmarks"], case_sensitive=False),
    help="A table to read, a format with every field, or bookmarks by category. Default: table.",
)


def choose_format(given: str | None, output: str | None, default: str = "table") -> str:
    if given or output is None:
        return given or default
    if chosen := _FORMAT_BY_ENDING.get(Path(output.lower().removesuffix(".gz")).suffix):
        return chosen
    raise InputError(
        f'The ending of "{output}" does not tell its format. '
        "Use .csv, .xlsx, .jsonl, .html or .txt, or --format."
    )


def check_output(output: str | None, sources: Iterable[str] = ()) -> None:
    """Refuse, before any work, a file that cannot be written, or that is a source or a store."""
    if output is None:
        return
    check_writable(output)
    for source in sources:
        check_not_read(output, source)
        if Path(output).exists() and os.path.isdir(source):  # noqa: PTH112
            _check_not_in_folder(output, Path(source))


def _check_not_in_folder(output: str, folder: Path) -> None:
    from storage.files.folders import labelled_files

    with suppress(OSError):  # Reading the folder will report it.
        for file, _ in labelled_files(folder):
            check_not_read(output, file)


def check_not_read(output: str, source: str | Path) -> None:
    try:
        read = os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).stat()
        is_same = os.path.samestat(read, Path(output).stat())
    except (OSError, ValueError, AttributeError):  # A new file, a URL, or no standard input.
        return
    if is_same:
        raise InputError(f'"{output}" is one of the sources. Write to another file.')


@contextmanager
def printing_to(output: str | None) -> Iterator[None]:
    """What the block prints becomes the file, if the block ends well."""
    if output is None:
        yield
        return
    with ExitStack() as stack:
        file = stack.enter_context(atomic_file(output))
        if output.lower().endswith(".gz"):
            file = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", fileobj=file)))
        text = io.TextIOWrapper(file, "utf-8", "replace", newline="\n")
        stack.callback(text.detach)
        with redirect_stdout(text):
            yield
