"""The sitemaps that a crawl knows, and the URLs that they list."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from classifier.page import Link
from storage.session import Session


class SitemapPlace(NamedTuple):
    seed_id: int
    """The seed whose site has it."""
    level: int
    """0 for robots.txt, 1 for a sitemap named there, and one more for each index on the way."""


class SitemapReport(NamedTuple):
    files: int
    urls: int
    problems: tuple[tuple[str, str], ...]
    """Pairs of a sitemap's URL and why it was not read, or not to its end."""


class Sitemaps:
    def __init__(self, session: Session, crawl_id: int, is_first_worker: bool) -> None:
        self._session = session
        self._is_first_worker = is_first_worker
        self._crawl_id = crawl_id

    def add(self, entry_id: int, place: SitemapPlace) -> bool:
        """Gives whether it is new."""
        sql = """INSERT INTO _sitemaps (id, crawl_id, seed_id, level) VALUES (:id, :crawl, :seed_id, :level)
                 ON CONFLICT DO NOTHING RETURNING id"""
        return bool(self._session.rows(sql, id=entry_id, crawl=self._crawl_id, **place._asdict()))

    def place(self, entry_id: int) -> SitemapPlace:
        sql = "SELECT seed_id, level FROM _sitemaps WHERE id = :id"
        return SitemapPlace(*self._session.rows(sql, id=entry_id)[0])

    def usage(self, seed_id: int) -> tuple[int, int]:
        """How many sitemaps a site has had, and how many URLs from them."""
        sql = """SELECT COUNT(*), COALESCE(SUM(urls), 0) FROM _sitemaps
                 WHERE crawl_id = :crawl AND seed_id = :seed AND level > 0"""
        ((files, urls),) = self._session.rows(sql, crawl=self._crawl_id, seed=seed_id)
        return files, urls

    def conclude(self, entry_id: int, urls: int | None, problem: str | None, *, may_pass: bool) -> None:
        sql = "UPDATE _sitemaps SET urls = :urls, problem = :problem, may_pass = :may_pass WHERE id = :id"
        self._session.run(sql, id=entry_id, urls=urls, problem=problem, may_pass=may_pass)

    def ids_to_try_again(self) -> list[int]:
        """Each run tries them once, however many workers join it."""
        if not self._is_first_worker:
            return []
        sql = "SELECT id FROM _sitemaps WHERE crawl_id = :crawl AND may_pass"
        return [row[0] for row in self._session.rows(sql, crawl=self._crawl_id)]

    def forget_files(self) -> None:
        """So that they are read anew. What they listed stays."""
        sql = """UPDATE _frontier SET state = 'done', worker_id = NULL
                 WHERE id IN (SELECT id FROM _sitemaps WHERE crawl_id = :crawl)"""
        self._session.run(sql, crawl=self._crawl_id)
        self._session.run("DELETE FROM _sitemaps WHERE crawl_id = :crawl", crawl=self._crawl_id)

    def save_links(self, sitemap_id: int, titles: Mapping[int, str]) -> None:
        sql = """INSERT INTO _sitemap_links (id, crawl_id, sitemap_id, title)
                 VALUES (:id, :crawl, :sitemap, :title)
                 ON CONFLICT (id) DO UPDATE SET sitemap_id = :sitemap, title = :title"""
        shared = {"crawl": self._crawl_id, "sitemap": sitemap_id}
        self._session.run_many(sql, [{"id": key, "title": title, **shared} for key, title in titles.items()])

    def links_by_sitemap(self) -> dict[int, list[Link]]:
        sql = """SELECT l.sitemap_id, u.url, l.title FROM _sitemap_links l JOIN _frontier u ON u.id = l.id
                 WHERE l.crawl_id = :crawl ORDER BY l.id"""
        links = defaultdict(list)
        for sitemap_id, url, title in self._session.rows(sql, crawl=self._crawl_id):
            links[sitemap_id].append(Link(url, title))
        return links

    def report(self) -> SitemapReport:
        sql = """SELECT u.redirect_url AS url, s.urls, s.problem FROM _sitemaps s
                 JOIN _frontier u ON u.id = s.id WHERE s.crawl_id = :crawl ORDER BY s.id"""
        rows = self._session.rows(sql, crawl=self._crawl_id)
        read = [row.urls for row in rows if row.urls is not None]
        return SitemapReport(
            len(read), sum(read), tuple((row.url, row.problem) for row in rows if row.problem)
        )
