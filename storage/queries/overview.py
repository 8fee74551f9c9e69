"""Crawls at a glance, and their hosts by what they gave and by who points to them."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import func, select

from classifier.urls import host_of
from storage.queries.results import list_crawls
from storage.session import Session
from storage.sql import AnySelect, among, constant
from storage.store import Store
from storage.tables import (
    IS_LIVE_FIND,
    IS_VANISHED_FIND,
    JUDGED,
    crawls,
    fetches,
    frontier,
    hosts,
    id_of_crawl,
    links,
    pages,
    verdicts,
)

_CURVE_POINTS = 200
_TOP_SITES = 50
_LABEL_CHARACTERS = 80
_EXAMPLES = re.compile(r"(?:^|, |; also )(?:un)?like (?:the seeds|\d+ pages?)")

_PAGES = func.count().label("pages")
_FINDS = func.count().filter(IS_LIVE_FIND).label("finds")
_WITH_URLS = JUDGED.join(frontier, frontier.c.id == fetches.c.id)


class Site(NamedTuple):
    host: str
    finds: int
    pages: int
    linked_from: int
    """The on-topic pages of other hosts that link to it from their main text."""
    title: str
    """The title of its best find, or else the text of the best link to it."""
    url: str


def crawl_id_of(store: Store, name: str) -> int | None:
    with store.session() as session:
        return session.execute(select(crawls.c.id).where(crawls.c.name == name)).scalar()


def watched_crawls(store: Store) -> list[dict[str, Any]]:
    """Rows of the `crawls` view, with their labels and some of their options."""
    listed, watched = list_crawls(store)[1], []
    with store.session() as session:
        stored = {row.name: row for row in session.execute(select(*crawls.c["id", "name", "options"]))}
        for crawl in (crawl for crawl in listed if crawl["name"] in stored):
            row, seeds = stored[crawl["name"]], json.loads(crawl["seeds"])
            options = json.loads(row.options)
            more = {
                "seeds": seeds,
                "label": label_of(session, row.id, crawl["topic"], seeds),
                "max_pages": options.get("max_pages"),
                "scope": options.get("scope", "site"),
                "has_login": "signed_in_by" in options,
                "languages": options.get("language", []),
            }
            watched.append(crawl | more)
    return watched


def label_of(session: Session, crawl_id: int, topic: str, seeds: Sequence[str]) -> str:
    """What a person would call a crawl: its topic's words, or else the title of its first page."""
    if words := _EXAMPLES.sub("", topic).removeprefix("about "):
        return words[:1].upper() + words[1:]
    titled = select(pages.c.title).join_from(fetches, pages, pages.c.id == fetches.c.id)
    first = titled.where(fetches.c.crawl_id == crawl_id, pages.c.title != "").order_by(fetches.c.id).limit(1)
    title = session.execute(first).scalar()
    return (
        f"Like “{title[:_LABEL_CHARACTERS]}”"
        if title
        else f"Like {host_of(seeds[0]) if seeds else 'its seeds'}"
    )


def finds_beyond(
    session: Session, crawl_id: int, spare_seeds: Sequence[str], limit: int
) -> tuple[int, list[dict[str, Any]]]:
    """The number of finds that are none of the user's own seeds, and the best of them."""
    is_new = ~frontier.c.is_seed | among(frontier.c.url, "spare")
    found = (
        select(fetches.c.id, fetches.c.final_url, verdicts.c.relevance, func.count().over().label("total"))
        .select_from(_WITH_URLS)
        .where(fetches.c.crawl_id == crawl_id, IS_LIVE_FIND, is_new)
        .order_by(verdicts.c.relevance.desc(), fetches.c.id)
        .limit(limit)
        .subquery()
    )
    titled = select(found, pages.c.title).join_from(found, pages, pages.c.id == found.c.id)
    rows = session.execute(
        titled.order_by(found.c.relevance.desc(), found.c.id), {"spare": spare_seeds}
    ).all()
    best = [{"url": row.final_url, "title": row.title, "relevance": row.relevance} for row in rows]
    return rows[0].total if rows else 0, best


def fetched_sites(store: Store, crawl_id: int) -> list[dict[str, Any]]:
    with store.session() as session:
        return [_share(row) for row in session.execute(_top_sites(crawl_id))]


def overview(store: Store, crawl_id: int) -> dict[str, Any]:
    with store.session() as session:
        categories = session.execute(_categories(crawl_id)).all()
        sites = session.execute(_top_sites(crawl_id).limit(_TOP_SITES)).all()
        languages = session.execute(_languages(crawl_id)).all()
        curve = _harvest_curve(session, crawl_id)
        finds = (
            select(func.count()).select_from(_WITH_URLS).where(fetches.c.crawl_id == crawl_id, IS_LIVE_FIND)
        )
        seed_finds = session.execute(finds.where(frontier.c.is_seed)).scalar_one()
    return {
        "pages": curve[-1][0],
        "finds": curve[-1][1],
        "seed_finds": seed_finds,
        "vanished_finds": sum(row.vanished for row in categories),
        "failed": sum(row.failed for row in categories),
        "hosts": sites[0].hosts if sites else 0,
        "curve": curve,
        "categories": [_share(row) for row in categories if row.name is not None],
        "sites": [_share(row) for row in sites],
        "languages": [_share(row) for row in languages],
    }


def list_sites(store: Store, crawl: str) -> list[Site]:
    """Most finds first, then the most linked to, then by the rank of the best link."""
    with store.session() as session:
        fetched = {row.name: row for row in session.execute(_fetched_hosts(crawl))}
        linked = {row.name: row for row in session.execute(_linked_hosts(crawl))}
    sites = [_site(host, fetched.get(host), linked.get(host)) for host in sorted(fetched | linked)]
    ranks = {host: row.rank for host, row in linked.items()}
    return sorted(sites, key=lambda site: (-site.finds, -site.linked_from, -ranks.get(site.host, 0)))


def _categories(crawl_id: int) -> AnySelect:
    failed = func.count().filter(fetches.c.error.is_not(None) | (fetches.c.status >= 400))
    vanished = func.count().filter(IS_VANISHED_FIND)
    return (
        select(
            verdicts.c.category.label("name"),
            _PAGES,
            _FINDS,
            failed.label("failed"),
            vanished.label("vanished"),
        )
        .select_from(JUDGED)
        .where(fetches.c.crawl_id == crawl_id)
        .group_by(verdicts.c.category)
        .order_by(_PAGES.desc(), verdicts.c.category)
    )


def _languages(crawl_id: int) -> AnySelect:
    return (
        select(verdicts.c.language.label("name"), _PAGES, _FINDS)
        .select_from(JUDGED)
        .where(fetches.c.crawl_id == crawl_id, verdicts.c.language.is_not(None))
        .group_by(verdicts.c.language)
        .order_by(_PAGES.desc(), verdicts.c.language)
    )


def _top_sites(crawl_id: int) -> AnySelect:
    """Unlike `list_sites`, this leaves out the hosts that are only linked to, and so reads no links."""
    counted = select(frontier.c.host_id, _PAGES, _FINDS).select_from(_WITH_URLS)
    totals = counted.where(fetches.c.crawl_id == crawl_id).group_by(frontier.c.host_id).subquery()
    return (
        select(hosts.c.name, totals.c.pages, totals.c.finds, func.count().over().label("hosts"))
        .join_from(totals, hosts, hosts.c.id == totals.c.host_id)
        .order_by(totals.c.finds.desc(), totals.c.pages.desc(), hosts.c.name)
    )


def _harvest_curve(session: Session, crawl_id: int) -> list[tuple[int, int]]:
    """Pairs of pages and finds so far, from (0, 0) to the totals."""
    judged = select(IS_LIVE_FIND).select_from(JUDGED).where(fetches.c.crawl_id == crawl_id)
    is_find = session.execute(judged.order_by(fetches.c.first_seen_at, fetches.c.id)).scalars().all()
    step = len(is_find) // _CURVE_POINTS + 1
    curve = [(0, 0)]
    for start in range(0, len(is_find), step):
        stretch = is_find[start : start + step]
        curve.append((start + len(stretch), curve[-1][1] + sum(stretch)))
    return curve


def _share(row: Any) -> dict[str, Any]:
    return {"name": row.name, "pages": row.pages, "finds": row.finds}


def _fetched_hosts(crawl: str) -> AnySelect:
    best_first = IS_LIVE_FIND.desc(), verdicts.c.relevance.desc().nulls_last(), fetches.c.id
    best_id = func.first_value(fetches.c.id).over(partition_by=frontier.c.host_id, order_by=best_first)
    fetched = (
        select(frontier.c.host_id, IS_LIVE_FIND.label("is_find"), best_id.label("best_id"))
        .select_from(_WITH_URLS)
        .where(fetches.c.crawl_id == id_of_crawl(crawl))
        .subquery()
    )
    finds, best = func.count().filter(fetched.c.is_find), func.min(fetched.c.best_id)
    counted = select(fetched.c.host_id, _PAGES, finds.label("finds"), best.label("best_id"))
    totals = counted.group_by(fetched.c.host_id).subquery()
    return (
        select(hosts.c.name, totals.c.finds, totals.c.pages, fetches.c.final_url.label("url"), pages.c.title)
        .join_from(totals, hosts, hosts.c.id == totals.c.host_id)
        .join(fetches, fetches.c.id == totals.c.best_id)
        .outerjoin(pages, pages.c.id == fetches.c.id)
    )


def _linked_hosts(crawl: str) -> AnySelect:
    """Menus and footers are stored apart from `links`, so they have no say."""
    target = frontier.alias("target")
    held_for = func.coalesce(target.c.held_for, constant(""))
    found = (
        select(
            *target.c["id", "host_id", "url", "rank"],
            func.coalesce(func.nullif(target.c.clue, constant("")), links.c.anchor).label("anchor"),
            (held_for == constant("document")).label("is_document"),
            func.dense_rank().over(partition_by=target.c.host_id, order_by=fetches.c.id).label("page_number"),
        )
        .select_from(_WITH_URLS)
        .join(links, links.c.page_id == fetches.c.id)
        .join(target, target.c.id == links.c.target_id)
        .where(
            fetches.c.crawl_id == id_of_crawl(crawl), verdicts.c.on_topic, fetches.c.duplicate_of_id.is_(None)
        )
        .where(target.c.host_id != frontier.c.host_id, target.c.same_as_id.is_(None), held_for != "address")
        .subquery()
    )
    best_first = found.c.is_document, found.c.rank.desc(), found.c.id
    ranked = select(
        found,
        func.max(found.c.page_number).over(partition_by=found.c.host_id).label("pages"),
        func.row_number().over(partition_by=found.c.host_id, order_by=best_first).label("place"),
    ).subquery()
    return (
        select(hosts.c.name, *ranked.c["pages", "rank", "url", "anchor"])
        .join_from(ranked, hosts, hosts.c.id == ranked.c.host_id)
        .where(ranked.c.place == 1)
    )


def _site(host: str, fetched: Any, linked: Any) -> Site:
    if fetched is None:
        return Site(host, 0, 0, linked.pages, linked.anchor, linked.url)
    linked_from = linked.pages if linked else 0
    return Site(host, fetched.finds, fetched.pages, linked_from, fetched.title or "", fetched.url)
