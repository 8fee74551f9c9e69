"""What is kept of a page once it is parsed. None of it depends on a model."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple, Self

from classifier.errors import InputError

PAGE_FORMAT = 2
NEXT_ANCHOR, FEED_ANCHOR = "Next", "Feed of this page"
"""The anchors that stand for a `<link>` to the next page, and for one to a feed."""
SHORT_PROSE = 3000
"""A page with more characters than this outside its links has content, and is no wall."""


class Link(NamedTuple):
    """A link on a page. It is a tuple because one page can have thousands."""

    url: str
    """Absolute, HTTP or HTTPS, and normalised."""
    anchor: str = ""
    context: str = ""
    """The words on both sides of the anchor."""
    in_menu: bool = False
    """Found only outside the main text: in navigation, a header, a footer or a side bar."""
    nofollow: bool = False


@dataclass(frozen=True)
class Summary:
    """What a linked page says of itself, which is the evidence of the fallback."""

    url: str
    title: str = ""
    description: str = ""
    keywords: str = ""
    headings: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return " ".join([self.title, self.description, self.keywords, *self.headings])


@dataclass(frozen=True)
class Page:
    url: str = ""
    title: str = ""
    text: str = ""
    """The main text, with a blank line between paragraphs."""
    description: str = ""
    keywords: str = ""
    headings: tuple[str, ...] = ()
    emphasis: str = ""
    """The emphasised parts of the main text, headings included."""
    link_share: float = 0.0
    """How much of the main text is anchor text. It is high on indexes and other listings."""
    language: str = ""
    """As the markup declares it, which is often wrong."""
    canonical_url: str = ""
    nofollow: bool = False
    """A robots meta tag asks that no link be followed."""
    has_scripts: bool = False
    has_password_field: bool = False
    notices: str = ""
    """What its dialogs and banners say. Kept only where there is next to no main text."""
    buttons: str = ""
    """What its buttons say. Kept only where the main text is short."""
    published_at: str = ""
    """The day that the page gives for its publication, as YYYY-MM-DD."""
    author: str = ""
    cues: str = ""
    """What its markup says of its kind, in a few numbers and words. Empty if that was never read."""
    lists: Literal["", "pages", "sitemaps"] = ""
    """What it lists, if it is a feed or a sitemap."""
    forward: str = field(default="", compare=False)
    """Where its markup sends the reader within a few seconds, if it has next to no text. It is not stored."""
    find_links: Callable[[], Iterable[Link]] = field(default=tuple, repr=False, compare=False)
    find_structure: Callable[[], str] = field(default=str, repr=False, compare=False)

    @cached_property
    def links(self) -> tuple[Link, ...]:
        """One link for each target, in page order. Found on first use, as most verdicts need none."""
        return tuple(self.find_links())

    @cached_property
    def structure(self) -> str:
        """The main text as bare HTML: headings, lists, tables, code and absolute links. Made on first use.

        It is empty where only the plain text is known.
        """
        return self.find_structure()

    def with_structure(self, structure: str) -> Self:
        return replace(self, find_structure=partial(str, structure))

    def with_links(self, links: Iterable[Link]) -> Self:
        return replace(self, find_links=partial(tuple, tuple(links)))

    def detached(self) -> Self:
        """Free of its parse tree, so that it is small and can be pickled."""
        return self.with_structure(self.structure).with_links(self.links)

    def summary(self, url: str | None = None) -> Summary:
        """Pass the `url` of the link that led here, if a redirect may have changed it."""
        return Summary(url or self.url, self.title, self.description, self.keywords, self.headings)

    def to_record(self) -> dict[str, Any]:
        """The page without its links and structure, as versioned data that JSON can hold."""
        values = {name: value for name in _STORED_FIELDS if (value := getattr(self, name))}
        return {"format": PAGE_FORMAT, **values}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        if record["format"] > PAGE_FORMAT:
            raise InputError("This page was stored by a newer version of Skimhound. Upgrade to read it.")
        values = {name: record[name] for name in _STORED_FIELDS if name in record}
        values["headings"] = tuple(values.get("headings", ()))
        return cls(**values)


_STORED_FIELDS = tuple(item.name for item in fields(Page) if item.compare)
