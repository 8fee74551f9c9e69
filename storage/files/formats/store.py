"""A Skimhound store. Each stored page is a row, labelled with the category that its crawl gave it."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from classifier.errors import SkimhoundError
from classifier.page import Link, Page
from storage.files.rows import Place, Row
from storage.files.streams import Stream


class _StoredPlace(Place):
    def __str__(self) -> str:
        return f"{self.file}, page {self.line}"


@dataclass(frozen=True)
class _StoredRow(Row):
    """The store has no HTML, but it has all that parsing gave."""

    record: Mapping[str, Any] = field(default_factory=dict, repr=False)
    links: tuple[Link, ...] = field(default=(), repr=False)
    structure: bytes | None = field(default=None, repr=False)

    def page(self) -> Page:
        from storage.structure import unpack_structure

        page = Page.from_record(self.record).with_links(self.links)
        return replace(page, find_structure=partial(unpack_structure, self.structure, page.text))


def matches(stream: Stream) -> bool:
    return stream.start.startswith(b"SQLite format 3\x00")


def read_store(path: Path, name: str) -> Iterator[Row]:
    """Raises InputError for a store that is newer, or for another program's database."""
    from storage.store import open_store_untouched

    with open_store_untouched(path) as store:
        try:
            with store.session() as session:
                for number, found in enumerate(_latest_pages(session), 1):
                    yield _row(_StoredPlace(name, number), session, found)
        except SkimhoundError as error:
            yield Row(Place(name), name, problem=str(error))


def _latest_pages(session: Any) -> Any:
    """A page that several crawls hold is read once, as it was last fetched."""
    # Most sources are no store, and need not load SQLAlchemy.
    from sqlalchemy import func, select

    from storage.tables import JUDGED, fetches, pages, verdicts

    latest_first = fetches.c.fetched_at.desc(), fetches.c.id
    age = func.row_number().over(partition_by=fetches.c.final_url, order_by=latest_first)
    aged = (
        select(*fetches.c["id", "crawl_id", "final_url"], verdicts.c.category, age.label("age"))
        .join_from(JUDGED, pages, pages.c.id == fetches.c.id)
        .subquery()
    )
    return session.execute(select(aged).where(aged.c.age == 1).order_by(aged.c.id)).all()


def _row(place: Place, session: Any, found: Any) -> Row:
    from storage.crawl.pages import load_page, load_structure

    try:
        page = load_page(session, found.id).page
    except (zlib.error, ValueError, KeyError, TypeError):
        return Row(place, found.final_url, problem="The stored page is damaged, or has just been deleted.")
    parsed: dict[str, Any] = {
        "record": page.to_record(),
        "links": page.links,
        "structure": load_structure(session, found.id),
    }
    return _StoredRow(place, found.final_url, found.category, page.title, text=page.text, **parsed)
