"""A browser's bookmarks export. The outermost folder that the person made is the label."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from classifier.html.decoding import decode_html
from storage.files.rows import Place, Row, url_row
from storage.files.streams import Stream

MAX_BYTES = 256 << 20

_START = re.compile(r"(?:(?:<!--.*?-->|<\?xml[^>]*>)\s*)*+<!doctype\s+netscape-bookmark-file", re.I | re.S)
_TAG = re.compile(r"""<(/?dl|h3|a)\b((?:"[^"]*+"|[^<>"])*+)>([^<]*)""", re.IGNORECASE)
_HREF = re.compile(r"""\shref\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S+))""", re.IGNORECASE)
# Only with its semicolon: Firefox leaves the & of a URL as it is, and "&copy=1" holds no entity.
_ENTITY = re.compile(r"&(?:amp|quot|apos|lt|gt|#\d{1,7}|#x[0-9a-f]{1,6});", re.IGNORECASE)
_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]*:(?!\d+(?:/|$))", re.IGNORECASE)
_ROOT_MARK = re.compile(r"personal_toolbar_folder|unfiled_bookmarks_folder|com\.apple\.readinglist", re.I)
_ROOT_NAME = re.compile(
    r"(?:(?:other|mobile|unsorted|unfiled|synced) )?(?:bookmarks|favou?rites)(?: ?(?:bar|menu|toolbar))?"
    r"|imported(?: from .+| \(\d+\)| bookmarks)?|reading list|speed dial"
    r"|(?:weitere|andere|mobile) lesezeichen|(?:autres )?favoris(?: sur mobile)?|autres marque-pages"
    r"|otros marcadores|marcadores del móvil|favoriten|favoritos",
    re.IGNORECASE,
)
_BINS = ("trash", "recycle bin")
_LEVELS = 8
"""Deeper folders are never labels."""


class _Bookmark(NamedTuple):
    line: int
    url: str
    title: str
    folders: tuple[str, ...]


def matches(stream: Stream) -> bool:
    return bool(_START.match(stream.start_text))


def read(stream: Stream, name: str) -> Iterator[Row]:
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        yield Row(Place(name), name, problem=f"The bookmarks export is larger than {MAX_BYTES >> 20} MiB.")
        return
    bookmarks = list(_bookmarks(decode_html(data)))
    level = _level_of_labels({bookmark.folders for bookmark in bookmarks})
    for line, url, title, folders in bookmarks:
        yield url_row(Place(name, line), url, title=title, label=next(iter(folders[level:]), None))


def _bookmarks(text: str) -> Iterator[_Bookmark]:
    paths: list[tuple[str, ...]] = [()]
    heading, line, counted = "", 1, 0
    for tag in _TAG.finditer(text):
        kind, attributes, folders = tag[1].lower(), tag[2], paths[-1]
        words = " ".join(unescape(tag[3]).split())
        if kind == "h3":
            is_root = _ROOT_MARK.search(attributes) or (not folders and _ROOT_NAME.fullmatch(words))
            heading = "" if is_root else words
        elif kind == "dl":
            paths.append((*folders, heading)[:_LEVELS] if heading else folders)
            heading = ""
        elif kind == "/dl":
            del paths[max(len(paths) - 1, 1) :]
            heading = ""
        elif (url := _web_address(attributes)) and not (folders and folders[0].lower() in _BINS):
            line, counted = line + text.count("\n", counted, tag.start()), tag.start()
            yield _Bookmark(line, url, words, folders)


def _web_address(attributes: str) -> str | None:
    href = _HREF.search(attributes)
    url = _ENTITY.sub(lambda entity: unescape(entity[0]), "".join(href.groups(""))).strip() if href else ""
    return None if _OTHER_SCHEME.match(url) else url


def _level_of_labels(paths: set[tuple[str, ...]]) -> int:
    """One folder around all the others tells nothing apart, so its sub-folders are meant."""
    for level in range(_LEVELS):
        if len({path[level].casefold() for path in paths if len(path) > level}) > 1:
            return level
    return 0
