"""What every source is read into."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from classifier.errors import InputError
from classifier.html.decoding import decode_html
from classifier.html.parsing import parse_html
from classifier.page import Page
from classifier.urls import normalize_url, user_url

OFFLINE_ORIGIN = "http://offline.invalid"
"""Stands in for the site of a page that has none, so that its relative links resolve. Never requested."""


class Place(NamedTuple):
    """Where a row was read."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}, line {self.line}"


@dataclass(frozen=True)
class Row:
    """One input. It has content (`html` or `text`), or a `problem`, or else a `url` to fetch."""

    place: Place
    url: str = ""
    """Beside content it is only a name: missing, repeated or of any scheme."""
    label: str | None = None
    title: str = ""
    html: str | bytes | None = field(default=None, repr=False)
    text: str | None = field(default=None, repr=False)
    problem: str | None = None
    file: Path | None = None
    """The file that holds the row, if it can be read again."""
    extra: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The source's other fields, such as `split` or `group`."""

    @property
    def has_content(self) -> bool:
        return self.html is not None or self.text is not None

    @property
    def needs_fetch(self) -> bool:
        return self.problem is None and not self.has_content

    @property
    def is_saved_page(self) -> bool:
        """Whether the row is a whole file, rather than one of many rows in it."""
        return self.file is not None and self.place.line is None

    @cached_property
    def address(self) -> str:
        """The `Link.url` by which other pages refer to this one."""
        if self.file and self.is_saved_page:
            path = quote(self.file.absolute().as_posix(), errors="replace")
        elif address := normalize_url(self.url):
            return address
        else:
            path = quote(self.url.split("://", 1)[-1], safe="/%?=&")
        return normalize_url(f"{OFFLINE_ORIGIN}/{path.lstrip('/')}") or f"{OFFLINE_ORIGIN}/"

    @property
    def size(self) -> int:
        return len(self.html or self.text or "")

    def decoded(self) -> "Row":
        return self

    def page(self) -> Page:
        """Parse the content. Raises InputError if there is none, or if it is past a limit."""
        # A saved page's folder is its label, which a model must not read in the URL.
        url = "" if self.is_saved_page else self.url
        if self.html is not None:
            html = decode_html(self.html) if isinstance(self.html, bytes) else self.html
            page = parse_html(html, url, base_url=self.address)
            return page if page.title or not self.title else replace(page, title=self.title)
        if self.text is not None:
            return Page(url=url, title=self.title, text=self.text)
        raise InputError(self.problem or "The row has no content.")


@dataclass(frozen=True)
class RawRow:
    """A row that has only been cut from its file. Decoding it costs more, and another process can do that."""

    data: bytes = field(repr=False)
    decode: Callable[[bytes], Row | None]
    """It can be pickled."""
    label: str | None = None
    """For a row that turns out to have none."""
    file: Path | None = None

    @property
    def size(self) -> int:
        return len(self.data)

    def decoded(self) -> Row | None:
        """None if it turns out to be no row, as a reply with no content is."""
        row = self.decode(self.data)
        return row and replace(row, label=row.label or self.label, file=self.file)


AnyRow = Row | RawRow


def decoded_rows(rows: Iterable[AnyRow]) -> Iterator[Row]:
    return filter(None, (row.decoded() for row in rows))


def url_row(place: Place, url: str, **fields: Any) -> Row:
    """A row for a page to fetch, or with a problem if the URL is malformed."""
    try:
        return Row(place, user_url(url), **fields)
    except InputError as error:
        return Row(place, url, problem=str(error), **fields)
