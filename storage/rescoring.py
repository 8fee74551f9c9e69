"""What `rescore` reads and resets."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from storage.crawling.ranks import forget_ranks
from storage.session import Session

# Reasons that only a request, or the attempt at one, finds out.
_FOUND_OUT = "('robots', 'unreachable', 'parked', 'host-limit', 'excluded')"


class Judged(NamedTuple):
    id: int
    url: str
    category: str | None
    on_topic: bool
    is_listing: bool
    is_duplicate: bool

    @property
    def is_find(self) -> bool:
        return bool(self.on_topic) and not (self.is_listing or self.is_duplicate)


def judged_pages(session: Session, crawl_id: int) -> list[Judged]:
    """In a fixed order."""
    sql = """SELECT f.id, u.url, v.category, v.on_topic, v.is_listing, f.duplicate_of_id IS NOT NULL
             FROM _fetches f JOIN _frontier u ON u.id = f.id JOIN _verdicts v ON v.id = f.id
             WHERE f.crawl_id = :crawl ORDER BY f.id"""
    return [Judged(*row) for row in session.rows(sql, crawl=crawl_id)]


def stored_page_ids(session: Session, entry_ids: Iterable[int]) -> dict[int, int]:
    """For each frontier row whose URL leads to a stored page, that page's id."""
    sql = """SELECT u.id, p.id FROM _frontier u LEFT JOIN _frontier same ON same.id = u.same_as_id
             JOIN _pages p ON p.id = COALESCE(same.same_as_id, same.id, u.id) WHERE u.id IN :values"""
    return dict(session.rows_among(sql, entry_ids))


def forget_link_ranks(session: Session, crawl_id: int) -> None:
    """A rank only rises, so those of another topic must go. A fetched URL keeps the one that chose it."""
    forget_ranks(session, crawl_id)
    sql = """UPDATE _frontier SET affinity = 0, votes = 0, support = 0, rank = 0,
                    priority = CASE WHEN is_seed OR awaited THEN priority ELSE lift END
             WHERE crawl_id = :crawl AND NOT paid"""
    session.run(sql, crawl=crawl_id)


@contextmanager
def keeping_refusals(session: Session, crawl_id: int) -> Iterator[None]:
    """Planning again would queue what robots.txt and the like have refused, with no run to ask anew."""
    sql = f"SELECT id, held_for FROM _frontier WHERE crawl_id = :crawl AND held_for IN {_FOUND_OUT}"
    refused = [row._asdict() for row in session.rows(sql, crawl=crawl_id)]
    yield
    sql = "UPDATE _frontier SET state = 'held', held_for = :held_for WHERE id = :id AND state = 'queued'"
    session.run_many(sql, refused)
