"""The views, which are the store's public surface. They are made again after every migration."""

from sqlalchemy import (
    ColumnElement,
    Double,
    FromClause,
    Numeric,
    ScalarSelect,
    case,
    cast,
    false,
    func,
    null,
    select,
)

from storage import tables
from storage.sql import AnySelect, constant
from storage.tables import crawls, fetches, frontier, hosts, links, marks, menu_links, pages, verdicts

NOT_HTML = "not an HTML page"
"""A reply that was dropped for its type is known by these words in its reason. Stores hold them already."""

parent = frontier.alias("parent")
original = frontier.alias("original")

_EMPTY = constant("")

ON_PARENT = (links.c.page_id == parent.c.id) & (links.c.target_id == frontier.c.id)
"""Of a link in the main text, from the row `parent` to a row of `frontier`."""
IN_PARENTS_MENU = (menu_links.c.host_id == parent.c.host_id) & (menu_links.c.target_id == frontier.c.id)
ANCHOR_ON_PARENT = func.coalesce(
    select(func.max(links.c.anchor)).where(ON_PARENT, links.c.anchor != _EMPTY).scalar_subquery(),
    select(func.max(menu_links.c.anchor)).where(IN_PARENTS_MENU).scalar_subquery(),
    _EMPTY,
)
MARK = case((marks.c.is_wanted, constant("wanted")), (~marks.c.is_wanted, constant("unwanted")))


def results_of(fetched: FromClause) -> AnySelect:
    """The rows of `results`, in no order, for `fetches` or a join that narrows it."""
    return select(
        crawls.c.name.label("crawl"),
        frontier.c.url,
        fetches.c.final_url,
        hosts.c.name.label("host"),
        *fetches.c["status", "error"],
        pages.c.title,
        *verdicts.c["category", "score"],
        func.coalesce(fetches.c.skipped_for, verdicts.c.reason).label("reason"),
        verdicts.c.relevance,
        func.coalesce(verdicts.c.on_topic, false()).label("on_topic"),
        func.coalesce(verdicts.c.is_listing, false()).label("is_listing"),
        tables.IS_FIND.label("is_find"),
        verdicts.c.method,
        (frontier.c.role == constant("probe")).label("is_probe"),
        original.c.url.label("duplicate_of"),
        frontier.c.depth,
        parent.c.url.label("parent_url"),
        *fetches.c["first_seen_at", "fetched_at"],
        pages.c.changed_at,
        fetches.c.vanished_at,
        verdicts.c.model,
        fetches.c.content_type,
        *verdicts.c["terms", "alternatives"],
        MARK.label("mark"),
        verdicts.c.kind,
        *pages.c["published_at", "author"],
        verdicts.c.language,
    ).select_from(
        fetched.join(crawls, crawls.c.id == fetches.c.crawl_id)
        .join(frontier, frontier.c.id == fetches.c.id)
        .join(hosts, hosts.c.id == frontier.c.host_id)
        .outerjoin(pages, pages.c.id == fetches.c.id)
        .outerjoin(verdicts, verdicts.c.id == fetches.c.id)
        .outerjoin(marks, marks.c.id == fetches.c.id)
        .outerjoin(parent, parent.c.id == frontier.c.parent_id)
        .outerjoin(original, original.c.id == fetches.c.duplicate_of_id)
    )


def _count(source: FromClause, *conditions: ColumnElement[bool]) -> ScalarSelect[int]:
    counted = select(func.count()).select_from(source)
    return counted.where(fetches.c.crawl_id == crawls.c.id, *conditions).scalar_subquery()


RESULTS = results_of(fetches).order_by(verdicts.c.relevance.desc().nulls_last(), fetches.c.id)

TEXTS = select(crawls.c.name.label("crawl"), frontier.c.url, pages.c.title, pages.c.text).select_from(
    fetches.join(crawls, crawls.c.id == fetches.c.crawl_id)
    .join(frontier, frontier.c.id == fetches.c.id)
    .join(pages, pages.c.id == fetches.c.id)
)


CRAWLS = select(
    *crawls.c["name", "created_at", "updated_at", "seeds"],
    crawls.c.topic_description.label("topic"),
    case((crawls.c.stop_reason.is_(None), constant("running")), else_=constant("stopped")).label("state"),
    crawls.c.stop_reason,
    _count(fetches).label("pages"),
    _count(tables.WITH_VERDICTS, verdicts.c.on_topic).label("on_topic"),
    _count(tables.WITH_VERDICTS, tables.IS_LIVE_FIND).label("finds"),
    _count(tables.WITH_VERDICTS, tables.IS_VANISHED_FIND).label("vanished_finds"),
).order_by(crawls.c.updated_at.desc(), crawls.c.id.desc())

_WHY_HELD = {
    "document": "The crawl lists such files, and does not read them.",
    "topic": "No page whose links are followed leads to it.",
    "scope": "It is outside the scope of the crawl.",
    "depth": "It is beyond the depth limit.",
    "nofollow": "The link to it is marked nofollow.",
    "address": "It is at a private address.",
    "robots": "The robots.txt of its site forbids it.",
    "unreachable": "Its site did not answer.",
    "excluded": "It is ruled out by --include or --exclude.",
    "host-limit": "Its host has had its share of pages.",
    "parked": "Its site is parked.",
    "trap": "URLs like it brought no new text.",
    "action": "The link to it would do something, such as log out or delete.",
}
# A redirect may have joined a document's URL to the row that requested it.
_owner, _text = frontier.alias("owner"), pages.alias("own_page")
_IS_READ = _text.c.id.is_not(None) & (
    func.coalesce(fetches.c.content_type, _EMPTY).not_like(constant("%html%"))
    | fetches.c.skipped_for.is_not(None)  # It was read, and a refresh has since met an error page.
)
_WHY_UNREAD = case(
    (_IS_READ, null()),
    (_text.c.id.is_not(None), constant("The site sent an HTML page in its place.")),
    *((_owner.c.held_for == constant(key), constant(why)) for key, why in _WHY_HELD.items()),
    (_owner.c.state != constant("done"), constant("It is queued, and the crawl has not come to it.")),
    (fetches.c.error.is_not(None), constant("The request failed: ") + fetches.c.error + constant(".")),
    else_=fetches.c.skipped_for,
)
_RELEVANCE = case((_IS_READ, verdicts.c.relevance))

DOCUMENTS = (
    select(
        crawls.c.name.label("crawl"),
        frontier.c.url,
        hosts.c.name.label("host"),
        func.coalesce(func.nullif(frontier.c.clue, _EMPTY), ANCHOR_ON_PARENT).label("anchor"),
        cast(func.round(cast(frontier.c.rank, Numeric), constant(4)), Double).label("rank"),
        parent.c.url.label("parent_url"),
        pages.c.title.label("parent_title"),
        fetches.c.id.is_not(None).label("requested"),
        fetches.c.content_type,
        frontier.c.first_seen_at,
        _IS_READ.label("is_read"),
        _WHY_UNREAD.label("reason"),
        _RELEVANCE.label("relevance"),
    )
    .select_from(
        frontier.join(_owner, _owner.c.id == func.coalesce(frontier.c.same_as_id, frontier.c.id))
        .join(crawls, crawls.c.id == frontier.c.crawl_id)
        .join(hosts, hosts.c.id == frontier.c.host_id)
        .outerjoin(fetches, fetches.c.id == _owner.c.id)
        .outerjoin(_text, _text.c.id == _owner.c.id)
        .outerjoin(verdicts, verdicts.c.id == _owner.c.id)
        .outerjoin(parent, parent.c.id == frontier.c.parent_id)
        .outerjoin(pages, pages.c.id == parent.c.id)
    )
    .where(frontier.c.first_seen_at.is_not(None))
    .order_by(func.coalesce(_RELEVANCE, frontier.c.rank).desc(), frontier.c.id)
)

VIEWS: dict[str, AnySelect] = {"results": RESULTS, "texts": TEXTS, "crawls": CRAWLS, "documents": DOCUMENTS}
