"""All that a crawl knows of one URL, and of the way that led to it."""

import re
from collections import Counter
from dataclasses import dataclass, fields
from urllib.parse import unquote

from sqlalchemy import bindparam, exists, false, func, select

from classifier.page import Page
from classifier.urls import origin_of, site_of
from storage.crawl.pages import load_page
from storage.crawl.rows import HeldFor, State
from storage.session import Session
from storage.sql import AnySelect, among, constant
from storage.tables import crawls, fetches, frontier, is_page, marks, sitemap_links, verdicts
from storage.views import ANCHOR_ON_PARENT, IN_PARENTS_MENU, MARK, ON_PARENT, original, parent

_INDEX_PAGE = re.compile(r"/(?:index|default)\.(?:html?|php|aspx?)$")


@dataclass(frozen=True)
class Step:
    """A frontier row with its fetch and verdict, whose fields are None where it has none."""

    id: int
    url: str
    state: State
    held_for: HeldFor | None
    depth: int
    detour: int
    parent_id: int | None
    same_as_id: int | None
    redirect_url: str | None
    is_seed: bool
    is_probe: bool
    wanted: bool
    expanded: bool
    rank: float
    priority: float
    clue: str
    tries: int
    anchor: str
    """The text of the link from its parent."""
    fetched_at: str | None
    status: int | None
    error: str | None
    skipped_for: str | None
    content_type: str | None
    duplicate_of: str | None
    category: str | None
    relevance: float | None
    on_topic: bool | None
    was_on_topic: bool | None
    """When it was first judged. None unless a revision has ever moved it across the line."""
    mark: str | None
    teaches: bool | None
    is_listing: bool | None
    language: str | None
    method: str | None
    reason: str | None
    terms: str | None
    vanished_at: str | None
    sitemap: str | None
    """The URL of a sitemap that lists it."""
    is_from_sitemap: bool
    """Its parent is the seed whose sitemap lists it, and has no link to it."""


@dataclass(frozen=True)
class Trail:
    steps: tuple[Step, ...]
    """From a seed to the row that has, or would have, the URL's page."""
    page: Page | None
    links: Counter[str]
    """The page's links, by the reason for which they are held, or else by their state."""
    queued_ahead: int
    budget_spent: int
    stop_reason: str | None


def _select_step() -> AnySelect:
    sitemap = frontier.alias("sitemap")
    is_linked = exists().where(ON_PARENT).correlate(frontier, parent)
    is_in_menu = exists().where(IN_PARENTS_MENU).correlate(frontier, parent)
    columns = {
        **{column.name: column for table in (marks, verdicts, fetches, frontier) for column in table.c},
        "mark": MARK,
        "is_probe": frontier.c.role == "probe",
        "anchor": ANCHOR_ON_PARENT,
        "duplicate_of": original.c.url,
        "sitemap": func.coalesce(sitemap.c.redirect_url, sitemap.c.url),
        "is_from_sitemap": func.coalesce(sitemap.c.parent_id == parent.c.id, false())
        & ~is_linked
        & ~is_in_menu,
    }
    return (
        select(*(columns[field.name].label(field.name) for field in fields(Step)))
        .outerjoin_from(frontier, parent, parent.c.id == frontier.c.parent_id)
        .outerjoin(fetches, fetches.c.id == frontier.c.id)
        .outerjoin(verdicts, verdicts.c.id == frontier.c.id)
        .outerjoin(marks, marks.c.id == frontier.c.id)
        .outerjoin(original, original.c.id == fetches.c.duplicate_of_id)
        .outerjoin(sitemap_links, sitemap_links.c.id == frontier.c.id)
        .outerjoin(sitemap, sitemap.c.id == sitemap_links.c.sitemap_id)
        .where(frontier.c.id == bindparam("id"))
    )


_STEP = _select_step()


def known_spelling(session: Session, crawl_id: int, url: str) -> str | None:
    """The normalised URL if the crawl has seen it, or else one that a person would call the same."""
    if _id_of(session, crawl_id, url) is not None:
        return url
    site = site_of(url)
    wanted = _loosely(url)
    seen = select(frontier.c.url).where(frontier.c.crawl_id == crawl_id, is_page())
    for scheme in ("https://", "http://", "https://www.", "http://www."):
        # "0" follows "/", so the range is all the URLs of one origin.
        on_site = seen.where(frontier.c.url >= f"{scheme}{site}/", frontier.c.url < f"{scheme}{site}0")
        for known in session.execute(on_site.order_by(frontier.c.paid.desc(), frontier.c.id)).scalars().all():
            if _loosely(known) == wanted:
                return str(known)
    return None


def owner_id(session: Session, crawl_id: int, known_url: str) -> int:
    """The row that has, or would have, the URL's page: its own, or one that redirects joined it to."""
    ids = select(frontier.c.id, frontier.c.same_as_id)
    own = ids.where(frontier.c.url == known_url, frontier.c.crawl_id == crawl_id, is_page())
    row = session.execute(own).one()
    while row.same_as_id is not None:
        row = session.execute(ids.where(frontier.c.id == row.same_as_id)).one()
    return int(row.id)


def crawls_that_fetched(session: Session, url: str) -> list[str]:
    names = (
        select(crawls.c.name)
        .join_from(frontier, fetches, fetches.c.id == func.coalesce(frontier.c.same_as_id, frontier.c.id))
        .join(crawls, crawls.c.id == frontier.c.crawl_id)
        .where(frontier.c.url == url, is_page())
    )
    return list(session.execute(names.order_by(crawls.c.updated_at.desc())).scalars())


def trace(session: Session, crawl_id: int, known_url: str) -> Trail:
    last = _step(session, _id_of(session, crawl_id, known_url))
    if last.fetched_at is None:  # With a request of its own, it has its own row of results to explain.
        last = _step(session, owner_id(session, crawl_id, known_url))
    steps = {last.id: last}
    parent_id = last.parent_id
    # Pages that a changed plan no longer wants can be each other's parents.
    while parent_id is not None and parent_id not in steps:
        steps[parent_id] = _step(session, parent_id)
        parent_id = steps[parent_id].parent_id
    linked = load_page(session, last.id) if last.method else None
    crawl = session.execute(
        select(*crawls.c["requested", "stop_reason"]).where(crawls.c.id == crawl_id)
    ).one()
    return Trail(
        steps=tuple(reversed(steps.values())),
        page=linked.page if linked else None,
        links=_count_fates(session, set(linked.target_ids.values()) - {last.id} if linked else set()),
        queued_ahead=_count_ahead(session, crawl_id, last.priority) if last.state == "queued" else 0,
        budget_spent=crawl.requested,
        stop_reason=crawl.stop_reason,
    )


def _count_fates(session: Session, ids: set[int]) -> Counter[str]:
    fate = func.coalesce(frontier.c.held_for, frontier.c.state)
    counted = select(fate, func.count()).where(among(frontier.c.id, "ids")).group_by(fate).order_by(fate)
    return Counter(dict(session.execute(counted, {"ids": ids}).all()))


def _count_ahead(session: Session, crawl_id: int, priority: float) -> int:
    queued = select(func.count()).where(
        frontier.c.state == constant("queued"), frontier.c.crawl_id == crawl_id
    )
    return int(session.execute(queued.where(frontier.c.priority > priority)).scalar_one())


def _id_of(session: Session, crawl_id: int, url: str) -> int | None:
    found = select(frontier.c.id).where(frontier.c.url == url, frontier.c.crawl_id == crawl_id, is_page())
    return session.execute(found).scalar()


def _step(session: Session, row_id: int | None) -> Step:
    return Step(*session.execute(_STEP, {"id": row_id}).one())


def _loosely(url: str) -> tuple[str, list[str]]:
    path, _, query = unquote(url[len(origin_of(url)) :]).casefold().partition("?")
    return _INDEX_PAGE.sub("", path).rstrip("/"), sorted(query.split("&"))
