"""Pages whose kind is known. WCXB's makers labelled theirs; the others are model-labelled, by rules."""

import random
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from benchmarks.corpora import Row, host_of, is_reported, read_rows
from benchmarks.finds.sections import read_document
from benchmarks.finds.sites import Site, manual, wiki
from benchmarks.finds.tasks import RULES
from classifier.errors import PageRefusedError
from classifier.html.parsing import parse_html
from classifier.page import Page
from classifier.verdict import Kind

WCXB = ("kinds", "modern")

_FEWEST_LINKED_WORDS = 6
_WIKI_PAGES = 150


class Example(NamedTuple):
    page: Page
    kind: Kind
    source: str
    host: str


def example(url: str, html: str, kind: Kind, source: str, host: str) -> Iterator[Example]:
    """One, or none if the page is refused."""
    try:
        page = parse_html(html, url)
    except PageRefusedError:
        return
    yield Example(page.with_structure("").with_links(page.links), kind, source, host)


def wcxb_examples(rows: Iterable[Row]) -> Iterator[Example]:
    for row in rows:
        kind = "listing" if row["page_type"] == "collection" else row["page_type"]
        yield from example(row["url"], row["html"], kind, "WCXB", host_of(row))


def wcxb_rows(names: Iterable[str] = WCXB, *, reported: bool) -> Iterator[Row]:
    return (row for name in names for row in read_rows(name) if is_reported(row) == reported)


def news_examples(*, reported: bool) -> Iterator[Example]:
    """Articles in five languages. The corpus has no URLs."""
    for row in read_rows("pages"):
        if row["set"] == "daniel" and is_reported(row) == reported:
            yield from example("", row["html"], "article", "news", host_of(row))


def fitting_manuals() -> list[Site]:
    entries = tomllib.loads(RULES.read_text(encoding="utf-8"))["manuals"]
    return [manual(name, entry["package"], entry["folder"]) for name, entry in entries.items()]


def manual_examples(site: Site, most: int) -> Iterator[Example]:
    """A bare index is a listing, as it is where finds are scored."""
    for path in _drawn(site, most):
        source = site.source(path)
        document = read_document(path, source)
        is_index = document.is_bare_index and document.linked_words >= _FEWEST_LINKED_WORDS
        kind: Kind = "listing" if is_index else "documentation"
        html = source.decode("utf-8", "replace")
        yield from example(f"http://localhost{path}", html, kind, "manuals", site.package or "")


def wiki_examples(*, reported: bool) -> Iterator[Example]:
    site = wiki()
    for number, path in enumerate(_drawn(site, 2 * _WIKI_PAGES)[reported::2]):
        if "List_of" not in path:
            html = site.source(path).decode()
            yield from example(f"http://localhost{path}", html, "article", "wiki", f"wiki {number % 10}")


def as_first_stored(page: Page) -> Page:
    """As the first release kept it."""
    return replace(page, cues="", published_at="", author="")


def _drawn(site: Site, most: int) -> list[str]:
    return random.Random(site.name).sample(site.paths, min(most, len(site.paths)))
