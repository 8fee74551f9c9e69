"""The hosts of a crawl, by what they gave and by who points to them."""

from typing import Any, NamedTuple

from storage.store import Store
from storage.views import IS_FIND


class Site(NamedTuple):
    host: str
    finds: int
    pages: int
    linked_from: int
    """The on-topic pages of other hosts that link to it from their main text."""
    title: str
    """The title of its best find, or else the text of the best link to it."""
    url: str


_FETCHED = f"""
SELECT h.name AS host, totals.finds, totals.pages, f.final_url AS url, p.title
FROM (SELECT host_id, COUNT(*) AS pages, COUNT(*) FILTER (WHERE is_find) AS finds, MIN(best_id) AS best_id
      FROM (SELECT u.host_id, {IS_FIND} AS is_find, FIRST_VALUE(f.id) OVER (
                PARTITION BY u.host_id ORDER BY {IS_FIND} DESC, v.relevance DESC NULLS LAST, f.id) AS best_id
            FROM _fetches f JOIN _frontier u ON u.id = f.id LEFT JOIN _verdicts v ON v.id = f.id
            WHERE f.crawl_id = :crawl) fetched
      GROUP BY host_id) totals
JOIN _hosts h ON h.id = totals.host_id
JOIN _fetches f ON f.id = totals.best_id
LEFT JOIN _pages p ON p.id = f.id
"""

# Menus and footers are stored apart from `_links`, so they have no say.
_LINKED = """
SELECT h.name AS host, best.pages, best.rank, best.url, best.anchor
FROM (SELECT *, MAX(page_number) OVER (PARTITION BY host_id) AS pages,
             ROW_NUMBER() OVER (PARTITION BY host_id ORDER BY is_document, rank DESC, id) AS place
      FROM (SELECT target.id, target.host_id, target.url, target.rank,
                   COALESCE(NULLIF(target.clue, ''), l.anchor) AS anchor,
                   COALESCE(target.held_for, '') = 'document' AS is_document,
                   DENSE_RANK() OVER (PARTITION BY target.host_id ORDER BY f.id) AS page_number
            FROM _fetches f
            JOIN _verdicts v ON v.id = f.id
            JOIN _frontier source ON source.id = f.id
            JOIN _links l ON l.page_id = f.id
            JOIN _frontier target ON target.id = l.target_id
            WHERE f.crawl_id = :crawl AND v.on_topic AND f.duplicate_of_id IS NULL
              AND target.host_id != source.host_id AND target.same_as_id IS NULL
              AND COALESCE(target.held_for, '') != 'address') links) best
JOIN _hosts h ON h.id = best.host_id
WHERE best.place = 1
"""


def list_sites(store: Store, crawl: str) -> list[Site]:
    """Most finds first, then the most linked to, then by the rank of the best link."""
    with store.session() as session:
        crawl_id = session.value("SELECT id FROM _crawls WHERE name = :name", name=crawl)
        fetched = {row.host: row for row in session.rows(_FETCHED, crawl=crawl_id)}
        linked = {row.host: row for row in session.rows(_LINKED, crawl=crawl_id)}
    sites = [_site(host, fetched.get(host), linked.get(host)) for host in sorted(fetched | linked)]
    ranks = {host: row.rank for host, row in linked.items()}
    return sorted(sites, key=lambda site: (-site.finds, -site.linked_from, -ranks.get(site.host, 0)))


def _site(host: str, fetched: Any, linked: Any) -> Site:
    if fetched is None:
        return Site(host, 0, 0, linked.pages, linked.anchor, linked.url)
    linked_from = linked.pages if linked else 0
    return Site(host, fetched.finds, fetched.pages, linked_from, fetched.title or "", fetched.url)
