"""A page as scripts give it and get it. Unlike the inner `Page`, its names are public."""

from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

from classifier import page as inner
from classifier.abstention.walls import wall_reason
from classifier.errors import InputError
from classifier.formats.reading import HTML, read_page
from classifier.kinds.decision import kind_of
from classifier.languages.detection import language_of
from classifier.page import Link
from classifier.urls import normalize_url
from classifier.verdict import Kind


class Page:
    """What `skimhound.read` gives. The links, Markdown, language and kind are worked out on first use."""

    def __init__(self, page: inner.Page) -> None:
        self._page = page
        self.url: str = page.url
        self.title: str = page.title
        self.text: str = page.text
        self.published_at: str | None = page.published_at or None
        self.author: str | None = page.author or None

    @cached_property
    def markdown(self) -> str:
        from classifier.markdown import to_markdown

        return to_markdown(self._page.structure, self.text)

    @cached_property
    def links(self) -> list[Link]:
        return list(self._page.links)

    @cached_property
    def language(self) -> str | None:
        return language_of(self._page)

    @cached_property
    def kind(self) -> Kind | None:
        return None if wall_reason(self._page) else kind_of(self._page)

    def __repr__(self) -> str:
        return f"<Page {self.title!r} with {len(self.text):,} characters>"

    def __reduce__(self) -> tuple[object, ...]:
        return Page, (self._page.detached(),)


Content: TypeAlias = str | bytes | Page


def read(content: str | bytes, url: str = "", *, content_type: str | bytes | None = None) -> Page:
    """Read HTML, or the bytes of a PDF. `url` is what its links are resolved against, and is never fetched.

    `content_type` is the reply's header, which may name an encoding or say that this is plain text.
    """
    refuse_address(content)
    if isinstance(content_type, bytes):  # As Scrapy gives it.
        content_type = content_type.decode("latin-1")
    if not isinstance(content_type, str | None):
        raise InputError(f"content_type must be a str, not {type(content_type).__name__}.")
    return Page(parsed(content, url, content_type))


def parsed(content: Content, url: str = "", content_type: str | None = None) -> inner.Page:
    """Raises InputError for what is no page, and PageRefusedError for a page that cannot be read."""
    if not isinstance(url, str | None):
        raise InputError(f"A page's url must be a str, not {type(url).__name__}.")
    if isinstance(content, Page):
        return replace(content._page, url=url) if url else content._page
    if isinstance(content, bytearray | memoryview):
        content = bytes(content)
    if not isinstance(content, str | bytes):
        given = "None" if content is None else type(content).__name__
        raise InputError(f"A page must be its HTML as str or bytes, or a PDF as bytes, not {given}.")
    return read_page(content, content_type or HTML, url or "")


def refuse_address(content: object) -> None:
    """It would pass for a page of one word."""
    if isinstance(content, str) and len(content.split(maxsplit=1)) == 1 and normalize_url(content):
        raise InputError("This is a URL, and nothing is fetched here. Give the page's HTML, or crawl it.")
