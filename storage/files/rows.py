"""What every source is read into."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isnan
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from classifier.errors import InputError
from classifier.formats.reading import HTML, PDF, TEXT, read_page
from classifier.page import Page
from classifier.urls import normalize_url, user_url, without_login
from storage.files.cells import InputRow
from storage.files.layout import FIELDS
from storage.files.streams import is_decoded

OFFLINE_ORIGIN = "http://offline.invalid"
"""Stands in for the site of a page that has none, so that its relative links resolve. Never requested."""

OTHER_NAMES = {
    "url": ("link", "address", "urls", "links", "uri", "href", "website", "web address"),
    "label": ("category", "labels", "categories"),
}
NO_PAGE = 'The row has no "html", "text" or "url". Name its field with --column.'
_VERDICT_FIELDS = {"method", "model"}


class Place(NamedTuple):
    """Where a row was read."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}, line {self.line}"


@dataclass(frozen=True)
class Row:
    """One input. It has content (`html`, `text` or `pdf`), or a `problem`, or else a `url` to fetch."""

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
    pdf: bytes | None = field(default=None, repr=False)
    is_raw_text: bool = False
    """Its `text` is a whole file or reply, whose title, paragraphs and links are still to be found."""
    cells: InputRow | None = field(default=None, repr=False)

    @property
    def has_content(self) -> bool:
        return self.html is not None or self.text is not None or self.pdf is not None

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
        return len(self.html or self.text or self.pdf or "")

    def decoded(self) -> "Row":
        return self

    def page(self) -> Page:
        """Parse the content. Raises InputError if there is none, or if it is past a limit."""
        # A saved page's folder is its label, which a model must not read in the URL.
        url = "" if self.is_saved_page else self.url
        if self.html is not None:
            page = read_page(self.html, HTML, url, base_url=self.address)
            return page if page.title or not self.title else replace(page, title=self.title)
        if self.pdf is not None:
            return read_page(self.pdf, PDF, url, base_url=self.address)
        if self.text is not None and self.is_raw_text:
            return read_page(self.text, TEXT, url, base_url=self.address)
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
        return Row(place, without_login(url), problem=str(error), **fields)


def record_row(place: Place, record: Mapping[str, Any], columns: Mapping[str, str] | None = None) -> Row:
    """`columns` has the names that the user gave for some fields."""
    extra = dict(record)
    # In any letter case, or a row with "HTML" would be fetched as if it had no content.
    keys = {key.strip().lower(): key for key in record}
    values = {name: extra.pop(_key(name, record, keys, columns or {}), None) for name in FIELDS}
    for name, value in values.items():
        if isinstance(value, float) and isnan(value):  # How pandas writes a missing value.
            values[name] = None
        elif isinstance(value, float) and value.is_integer():
            values[name] = int(value)
    for name in ("url", "title", "label"):
        if isinstance(values[name], int | float):
            values[name] = str(values[name])
    for name, value in values.items():
        if not isinstance(value, str | None):
            url = values["url"] if isinstance(values["url"], str) else ""
            return Row(place, url, problem=f'The field "{name}" must be a string.')
        if value and not is_decoded(value):
            # JSON can spell half a surrogate pair, as in a text cut short in mid-emoji.
            values[name] = value.encode(errors="replace").decode()

    url, html, text = (values["url"] or "").strip(), values["html"], values["text"]
    label = " ".join((values["label"] or "").split()) or None
    fields: dict[str, Any] = {"label": label, "title": values["title"] or "", "extra": extra}
    if html or (html is not None and not text):
        return Row(place, url, html=html, **fields)
    if text is not None:
        return Row(place, url, text=text, **fields)
    if url and extra.keys() >= _VERDICT_FIELDS and not url.lower().startswith(("http://", "https://")):
        # A verdict on "notes.md" must not cause a request to that host.
        return Row(place, url, problem="This verdict is on a page with no web address to fetch.", **fields)
    if url:
        return url_row(place, url, **fields)
    if fields["title"]:
        return Row(place, text="", **fields)
    return Row(place, problem=NO_PAGE, **fields)


def _key(field: str, record: Mapping[str, Any], keys: Mapping[str, str], columns: Mapping[str, str]) -> str:
    if field in columns:
        return keys.get(columns[field], columns[field])
    if field in keys:
        return field if field in record else keys[field]
    others = (keys[name] for name in OTHER_NAMES.get(field, ()) if name in keys)
    return next((key for key in others if isinstance(record[key], str | int | float)), field)
