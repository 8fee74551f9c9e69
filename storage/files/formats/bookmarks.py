"""A browser's bookmarks export. The outermost folder that the person made is the label."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import NamedTuple

from classifier.errors import InputError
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


class Bookmark(NamedTuple):
    place: Place
    url: str
    title: str
    folders: tuple[str, ...]


def matches(stream: Stream) -> bool:
    return bool(_START.match(stream.start_text))


def read(stream: Stream, name: str) -> Iterator[Row]:
    yield from bookmark_rows(_bookmarks(decode_html(content_of(stream)), name))


def content_of(stream: Stream) -> bytes:
    if len(data := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError(f"The bookmarks export is larger than {MAX_BYTES >> 20} MiB.")
    return data


def folders_within(folders: tuple[str, ...], name: str) -> tuple[str, ...]:
    """The path of the folder `name` in `folders`, without the browser's own."""
    is_own = not name or (not folders and _ROOT_NAME.fullmatch(name))
    return folders if is_own else (*folders, name)[:_LEVELS]


def bookmark_rows(bookmarks: Iterable[Bookmark]) -> Iterator[Row]:
    pages = list(filter(_is_web_page, bookmarks))
    level = _level_of_labels({bookmark.folders for bookmark in pages})
    for place, url, title, folders in pages:
        yield url_row(place, url, title=title, label=next(iter(folders[level:]), None))


def _is_web_page(bookmark: Bookmark) -> bool:
    is_in_bin = bookmark.folders and bookmark.folders[0].lower() in _BINS
    return bool(bookmark.url) and not _OTHER_SCHEME.match(bookmark.url) and not is_in_bin


def _bookmarks(text: str, name: str) -> Iterator[Bookmark]:
    paths: list[tuple[str, ...]] = [()]
    heading, line, counted = "", 1, 0
    for tag in _TAG.finditer(text):
        kind, attributes, folders = tag[1].lower(), tag[2], paths[-1]
        words = " ".join(unescape(tag[3]).split())
        if kind == "h3":
            heading = "" if _ROOT_MARK.search(attributes) else words
        elif kind == "dl":
            paths.append(folders_within(folders, heading))
            heading = ""
        elif kind == "/dl":
            del paths[max(len(paths) - 1, 1) :]
            heading = ""
        else:
            line, counted = line + text.count("\n", counted, tag.start()), tag.start()
            yield Bookmark(Place(name, line), _address(attributes), words, folders)


def _address(attributes: str) -> str:
    href = _HREF.search(attributes)
    return _ENTITY.sub(lambda entity: unescape(entity[0]), "".join(href.groups(""))).strip() if href else ""


def _level_of_labels(paths: set[tuple[str, ...]]) -> int:
    """One folder around all the others tells nothing apart, so its sub-folders are meant."""
    for level in range(_LEVELS):
        if len({path[level].casefold() for path in paths if len(path) > level}) > 1:
            return level
    return 0
