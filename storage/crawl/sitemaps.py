"""The sitemaps that a crawl knows, and the URLs that they list."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, select

from classifier.page import Link
from storage.crawl.changes import Changes, SitemapFile
from storage.crawl.frontier import Frontier
from storage.crawl.rows import PENDING
from storage.session import Session
from storage.sql import among
from storage.tables import frontier, sitemap_links, sitemaps


class SitemapReport(NamedTuple):
    files: int
    urls: int
    problems: tuple[tuple[str, str], ...]
    """Pairs of a sitemap's URL and why it was not read, or not to its end."""


class Sitemaps:
    def __init__(self, session: Session, crawl_id: int, rows: Frontier) -> None:
        self._session = session
        self._crawl_id = crawl_id
        self._frontier = rows

    def files(self, ids: Collection[int]) -> dict[int, SitemapFile]:
        return self._files(sitemaps.c.id.in_(ids)) if ids else {}

    def of_site(self, seed_id: int) -> dict[int, SitemapFile]:
        return self._files(sitemaps.c.seed_id == seed_id)

    def to_try_again(self) -> dict[int, SitemapFile]:
        return self._files(sitemaps.c.may_pass)

    def known_among(self, urls: Collection[str]) -> set[str]:
        known = select(frontier.c.url).where(
            among(frontier.c.url, "urls"),
            frontier.c.crawl_id == self._crawl_id,
            sitemaps.c.id == frontier.c.id,
        )
        return set(self._session.execute(known, {"urls": urls}).scalars())

    def links_by_sitemap(self) -> dict[int, list[Link]]:
        listed = select(sitemap_links.c.sitemap_id, frontier.c.url, sitemap_links.c.title).where(
            sitemap_links.c.crawl_id == self._crawl_id, frontier.c.id == sitemap_links.c.id
        )
        links = defaultdict(list)
        for sitemap_id, url, title in self._session.execute(listed.order_by(sitemap_links.c.id)):
            links[sitemap_id].append(Link(url, title))
        return links

    def forget_files(self) -> None:
        """So that they are read anew. What they listed stays."""
        in_crawl = sitemaps.c.crawl_id == self._crawl_id
        for state in PENDING:
            self._frontier.move_all(state, "done", frontier.c.id.in_(select(sitemaps.c.id).where(in_crawl)))
        self._session.execute(delete(sitemaps).where(in_crawl))

    def report(self) -> SitemapReport:
        files = select(
            func.coalesce(frontier.c.redirect_url, frontier.c.url), sitemaps.c.urls, sitemaps.c.problem
        ).where(sitemaps.c.crawl_id == self._crawl_id, frontier.c.id == sitemaps.c.id)
        found = self._session.execute(files.order_by(sitemaps.c.id)).all()
        read = [urls for _, urls, _ in found if urls is not None]
        return SitemapReport(len(read), sum(read), tuple((url, why) for url, _, why in found if why))

    def apply(self, changes: Changes) -> None:
        in_crawl = {"crawl_id": self._crawl_id}
        files = [{"id": row_id, **in_crawl, **file._asdict()} for row_id, file in changes.sitemaps.items()]
        self._session.upsert(sitemaps, files, ("urls", "problem", "may_pass"))
        listed = [
            {"id": row_id, **in_crawl, "sitemap_id": sitemap_id, "title": title}
            for row_id, (sitemap_id, title) in changes.listed.items()
        ]
        self._session.upsert(sitemap_links, listed, ("sitemap_id", "title"))

    def _files(self, condition: ColumnElement[bool]) -> dict[int, SitemapFile]:
        files = select(sitemaps.c.id, *(sitemaps.c[name] for name in SitemapFile._fields))
        found = self._session.execute(files.where(sitemaps.c.crawl_id == self._crawl_id, condition))
        return {row_id: SitemapFile(*rest) for row_id, *rest in sorted(found)}
