"""Bookmarks as browsers keep them: Chrome's file `Bookmarks`, and Firefox's backups."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from classifier.errors import InputError
from storage.files.formats.bookmarks import Bookmark, bookmark_rows, content_of, folders_within
from storage.files.rows import Place, Row
from storage.files.streams import Stream

# Only plain values may stand before the telling key, so no row of JSON Lines passes by what it holds deeper.
_START = re.compile(
    r'\{\s*(?:"\w+"\s*:\s*(?:"[^"]*"|\w+)\s*,\s*)*?'
    r'(?:"roots"\s*:\s*\{\s*"\w+"\s*:\s*\{|"type"\s*:\s*"text/x-moz-place-container")'
)
_LZ4_START = b"mozLz40\0"
_NO_BOOKMARKS = ("trash", "tagsFolder")
"""Old versions of Firefox list a bookmark again under each of its tags."""


class _Numbered(Place):
    def __str__(self) -> str:
        return f"{self.file}, bookmark {self.line}"


def matches(stream: Stream) -> bool:
    return stream.start.startswith(_LZ4_START) or bool(_START.match(stream.start_text))


def read(stream: Stream, name: str) -> Iterator[Row]:
    if stream.start.startswith(_LZ4_START):
        raise InputError(
            "This is in Firefox's own compression (.jsonlz4), which cannot be read. In Firefox, open "
            '"Manage bookmarks", then "Import and Backup", and choose "Export Bookmarks to HTML". '
            "Give that file instead."
        )
    try:
        tree = json.loads(content_of(stream))
        numbers = count(1)
        found = [
            Bookmark(_Numbered(name, next(numbers)), *link)
            for root in _roots(tree)
            for link in _links(root, ())
        ]
    except (ValueError, RecursionError, AttributeError, TypeError):
        raise InputError(
            "The bookmarks are damaged or cut short. Export them from the browser again."
        ) from None
    yield from bookmark_rows(found)


def _roots(tree: Any) -> Iterator[Any]:
    """Firefox has one, and Chrome several."""
    if "roots" not in tree:
        yield tree
        return
    # Opera keeps some of them one level down.
    for key, root in {**tree["roots"], **tree["roots"].get("custom_root", {})}.items():
        if isinstance(root, dict) and key not in _NO_BOOKMARKS:
            yield root


def _links(folder: Any, folders: tuple[str, ...]) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    for item in folder.get("children", ()):
        title = " ".join(
            (item.get("name") or item.get("title") or "").encode(errors="replace").decode().split()
        )
        if url := item.get("url") or item.get("uri"):
            yield url.strip(), title, folders
        elif item.get("root") not in _NO_BOOKMARKS:
            yield from _links(item, folders if "root" in item else folders_within(folders, title))
