"""Clustered pages, written in forms that `train` reads."""

import json
import os
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from classifier.errors import InputError, SkimhoundError
from classifier.html.decoding import decode_html
from classifier.page import Page
from storage.files.atomic import check_writable
from storage.files.drafts import draft_in
from storage.files.rows import Row


def keeping_html(row: Row) -> Row:
    """Reading a page drops its HTML. This keeps a compressed copy, until its cluster is known."""
    if row.html is None:
        return replace(row, extra={})
    html = decode_html(row.html) if isinstance(row.html, bytes) else row.html
    return replace(row, extra={"kept_html": zlib.compress(html.encode("utf-8", "replace"), 1)})


def record_of(row: Row, page: Page) -> dict[str, str]:
    """With its content, so that nothing is fetched again. Of a fetched page that is the title and text."""
    record = {"url": row.url, "title": page.title}
    if isinstance(kept := row.extra.get("kept_html"), bytes):
        return {**record, "text": page.text, "html": zlib.decompress(kept).decode()}
    return {**record, "text": page.text}


def check_new_folder(path: str) -> None:
    folder = Path(path)
    if not folder.exists():
        check_writable(path)
    elif not folder.is_dir() or any(folder.iterdir()):
        raise InputError(f'"{path}" is there already. Name a new folder for the clusters.')


def write_folder(path: str, clusters: Mapping[str, Sequence[tuple[Row, Page]]]) -> None:
    """Whole or not at all. The rows have no label, so the name of their sub-folder is the label."""
    folder = Path(path).resolve()
    clusters = {_file_name(name): members for name, members in clusters.items()}
    try:
        with draft_in(folder.parent) as draft:
            for name, members in clusters.items():
                (draft / name).mkdir(parents=True)
                # Each file has its own name, so that clusters can be merged by moving files.
                lines = draft / name / f"{name}.jsonl"
                with lines.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
                    file.writelines(
                        json.dumps(record_of(*item), ensure_ascii=False) + "\n" for item in members
                    )
            if folder.is_dir():  # It is empty, and may be somebody's working directory.
                for name in clusters:
                    (draft / name).rename(folder / name)
            else:
                draft.rename(folder)
    except OSError as error:
        raise SkimhoundError(f'Cannot write "{path}": {error.strerror or error}.') from error


def _file_name(name: str) -> str:
    """In UTF-8, if the locale's encoding lacks its letters."""
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        return os.fsdecode(name.encode())
    return name
