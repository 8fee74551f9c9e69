"""All that a crawl knows of one URL, and of the way that led to it."""

import re
from collections import Counter
from dataclasses import dataclass, fields
from urllib.parse import unquote

from classifier.page import Page
from classifier.urls import origin_of
from storage.crawling.entry import HeldFor, State
from storage.crawling.pages import Pages
from storage.session import Session
from storage.views import ANCHOR_ON_PARENT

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
    duplicate_of: str | None
    category: str | None
    relevance: float | None
    on_topic: bool | None
    is_listing: bool | None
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


_OTHER_TABLES = {
    "is_probe": "u.role = 'probe'",
    "anchor": ANCHOR_ON_PARENT,
    "duplicate_of": "original.url",
    **{name: f"f.{name}" for name in ("fetched_at", "status", "error", "skipped_for", "vanished_at")},
    "sitemap": "sitemap.redirect_url",
    "is_from_sitemap": """COALESCE(sitemap.parent_id = parent.id, FALSE)
        AND NOT EXISTS (SELECT 1 FROM _links WHERE page_id = parent.id AND target_id = u.id)
        AND NOT EXISTS (SELECT 1 FROM _menu_links WHERE host_id = parent.host_id AND target_id = u.id)""",
    **{
        name: f"v.{name}"
        for name in ("category", "relevance", "on_topic", "is_listing", "method", "reason", "terms")
    },
}
_STEP = f"""SELECT {", ".join(_OTHER_TABLES.get(field.name, f"u.{field.name}") for field in fields(Step))}
            FROM _frontier u
            LEFT JOIN _frontier parent ON parent.id = u.parent_id
            LEFT JOIN _fetches f ON f.id = u.id
            LEFT JOIN _verdicts v ON v.id = u.id
            LEFT JOIN _frontier original ON original.id = f.duplicate_of_id
            LEFT JOIN _sitemap_links listed ON listed.id = u.id
            LEFT JOIN _frontier sitemap ON sitemap.id = listed.sitemap_id
            WHERE u.id = :id"""


def known_spelling(session: Session, crawl_id: int, url: str) -> str | None:
    """The normalised URL if the crawl has seen it, or else one that a person would call the same."""
    if _id_of(session, crawl_id, url) is not None:
        return url
    site = origin_of(url).partition("//")[2].removeprefix("www.")
    wanted = _loosely(url)
    # "0" follows "/", so the range is all the URLs of one origin.
    sql = """SELECT url FROM _frontier WHERE url >= :origin || '/' AND url < :origin || '0'
             AND crawl_id = :crawl AND role != 'sitemap' ORDER BY paid DESC, id"""
    for scheme in ("https://", "http://", "https://www.", "http://www."):
        for (known,) in session.rows(sql, origin=scheme + site, crawl=crawl_id):
            if _loosely(known) == wanted:
                return str(known)
    return None


def crawls_that_fetched(session: Session, url: str) -> list[str]:
    sql = """SELECT c.name FROM _frontier u JOIN _fetches f ON f.id = COALESCE(u.same_as_id, u.id)
             JOIN _crawls c ON c.id = u.crawl_id WHERE u.url = :url ORDER BY c.updated_at DESC"""
    return [name for (name,) in session.rows(sql, url=url)]


def trace(session: Session, crawl_id: int, known_url: str) -> Trail:
    last = _step(session, _id_of(session, crawl_id, known_url))
    while last.same_as_id is not None:
        last = _step(session, last.same_as_id)
    steps = {last.id: last}
    parent_id = last.parent_id
    # Pages that a changed plan no longer wants can be each other's parents.
    while parent_id is not None and parent_id not in steps:
        steps[parent_id] = _step(session, parent_id)
        parent_id = steps[parent_id].parent_id
    linked = Pages(session, crawl_id).load(last.id) if last.method else None
    sql = """SELECT COALESCE(held_for, state), COUNT(*) FROM _frontier WHERE id IN :values AND id != :id
             GROUP BY 1"""
    links = session.rows_among(sql, linked.target_ids.values(), id=last.id) if linked else ()
    sql = "SELECT COUNT(*) FROM _frontier WHERE state = 'queued' AND crawl_id = :crawl AND priority > :own"
    return Trail(
        steps=tuple(reversed(steps.values())),
        page=linked.page if linked else None,
        links=Counter(dict(links)),
        queued_ahead=session.value(sql, crawl=crawl_id, own=last.priority) if last.state == "queued" else 0,
        budget_spent=session.value("SELECT requested FROM _crawls WHERE id = :id", id=crawl_id),
    )


def _id_of(session: Session, crawl_id: int, url: str) -> int | None:
    sql = "SELECT id FROM _frontier WHERE url = :url AND crawl_id = :crawl AND role != 'sitemap'"
    found: int | None = session.value(sql, url=url, crawl=crawl_id)
    return found


def _step(session: Session, entry_id: int | None) -> Step:
    return Step(*session.rows(_STEP, id=entry_id)[0])


def _loosely(url: str) -> tuple[str, list[str]]:
    path, _, query = unquote(url[len(origin_of(url)) :]).casefold().partition("?")
    return _INDEX_PAGE.sub("", path).rstrip("/"), sorted(query.split("&"))
