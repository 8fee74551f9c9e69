"""Every table of a store. A change here needs a migration too.

Tables are internal, and start with an underscore to say so. A crawl knows each URL by one frontier row,
whose id also keys its fetch, its page and its verdict. Times that users see are ISO 8601 text in UTC;
times that schedule work are seconds since 1970.

A new SQLite store is made from these declarations. One in PostgreSQL is made by the migrations, as naming
that database's options here would load its dialect for everyone.
"""

from collections.abc import Collection
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    ScalarSelect,
    Table,
    Text,
    UniqueConstraint,
    and_,
    case,
    false,
    func,
    select,
    text,
)

from storage.sql import constant

metadata = MetaData()

# SQLite generates a key only for a column of type INTEGER, which has 64 bits there.
_ID = BigInteger().with_variant(Integer(), "sqlite")


def _key() -> Column[Any]:
    return Column("id", _ID, primary_key=True)


def _given_key(name: str = "id", kind: Any = _ID) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any, default: str | None = None) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=text(default) if default else None)


def _partial_index(name: str, *columns: Any, where: str) -> Index:
    """A statement uses it only if it has the same condition, with `constant` for a value."""
    return Index(name, *columns, sqlite_where=text(where))


crawls = Table(
    "_crawls",
    metadata,
    _key(),
    Column("name", Text, nullable=False, unique=True),
    _required("seeds", Text),  # JSON
    _required("options", Text),  # JSON: as last run
    Column("topic", Text),  # JSON; null until a topic from the seeds is formed
    _required("topic_description", Text),
    _required("requested", _ID, "0"),  # the budget spent
    Column("stop_reason", Text),
    _required("created_at", Text),
    _required("updated_at", Text),
)

experience = Table("_experience", metadata, _given_key("crawl_id"), _required("state", Text))  # JSON

workers = Table("_workers", metadata, _given_key("id", Text), _required("crawl_id", _ID))

_HAS_QUEUE = "best_priority IS NOT NULL"
_BEST_FIRST = text("best_priority DESC")

hosts = Table(
    "_hosts",
    metadata,
    _key(),
    _required("crawl_id", _ID),
    _required("name", Text),
    Column("best_priority", Double),  # of its queued URLs; null if it has none
    _required("next_allowed_at", Double, "0"),
    _required("requested", _ID, "0"),
    _required("refreshed", _ID, "0"),  # its share of the latest refresh's budget
    Column("worker_id", Text),  # of the worker that holds it
    UniqueConstraint("crawl_id", "name", name="_hosts_by_name"),
    _partial_index("_hosts_held", "crawl_id", where="worker_id IS NOT NULL"),
    _partial_index("_hosts_best_first", "crawl_id", _BEST_FIRST, "next_allowed_at", where=_HAS_QUEUE),
    _partial_index("_hosts_least_served", "crawl_id", "requested", _BEST_FIRST, where=_HAS_QUEUE),
)

refusals = Table(
    "_refusals", metadata, _given_key("crawl_id"), _given_key("origin", Text), _required("streak", Integer)
)

robots = Table(
    "_robots",
    metadata,
    _given_key("crawl_id"),
    _given_key("origin", Text),
    _required("status", Integer),
    _required("body", LargeBinary),
    _required("expires_at", Double),
)

frontier = Table(
    "_frontier",
    metadata,
    _key(),
    _required("crawl_id", _ID),
    _required("url", Text),
    _required("host_id", _ID),  # of the next request, so a redirect changes it
    _required("state", Text),
    Column("held_for", Text),
    _required("depth", Integer),
    Column("parent_id", _ID),
    _required("is_seed", Boolean, "FALSE"),
    _required("awaited", Boolean, "FALSE"),
    _required("wanted", Boolean, "FALSE"),
    _required("expanded", Boolean, "FALSE"),
    _required("paid", Boolean, "FALSE"),
    _required("affinity", Double, "0"),
    _required("votes", Integer, "0"),
    _required("support", Double, "0"),
    _required("clue", Text, "''"),
    _required("damping", Double, "1"),
    _required("rank", Double, "0"),
    _required("priority", Double, "0"),
    _required("tries", Integer, "0"),
    Column("retry_at", Double),
    _required("redirects", Integer, "0"),
    Column("redirect_url", Text),
    Column("same_as_id", _ID),
    Column("worker_id", Text),
    _required("detour", Integer, "0"),
    Column("pattern", BigInteger),
    _required("vouched", Boolean, "FALSE"),
    Column("is_stale", Boolean),
    _required("lift", Double, "0"),
    _required("due", Boolean, "FALSE"),
    _required("role", Text, "'page'"),  # page, probe or sitemap
    Column("first_seen_at", Text),  # kept only for a document
    Column("spelling", Text),
    # A probe can become a page, so they are one row. A sitemap at the same URL is another.
    Index("_frontier_by_url", "url", "crawl_id", text("role IN ('page', 'probe')"), unique=True),
    _partial_index("_frontier_queued", "host_id", text("priority DESC"), "id", where="state = 'queued'"),
    _partial_index("_frontier_leased", "crawl_id", where="state = 'leased'"),
    _partial_index("_frontier_waiting", "crawl_id", "id", where="state = 'waiting'"),
    _partial_index("_frontier_deferred", "crawl_id", "retry_at", where="state = 'deferred'"),
    _partial_index("_frontier_seeds", "crawl_id", "id", where="is_seed = 1"),
    _partial_index("_frontier_by_pattern", "pattern", "paid", where="pattern IS NOT NULL"),
    _partial_index("_frontier_documents", "crawl_id", where="first_seen_at IS NOT NULL"),
)

probes = Table("_probes", metadata, _given_key("page_id"), _given_key("target_id"))

fetches = Table(
    "_fetches",
    metadata,
    _given_key(),
    _required("crawl_id", _ID),
    _required("final_url", Text),
    Column("status", Integer),
    Column("error", Text),
    Column("content_type", Text),
    Column("skipped_for", Text),  # why a reply was not classified
    Column("duplicate_of_id", _ID),
    _required("first_seen_at", Text),
    _required("fetched_at", Text),
    Column("vanished_at", Text),
    Index("_fetches_by_crawl", "crawl_id"),
)

# Apart from the fetch, so that a later fetch that fails leaves the last good page.
pages = Table(
    "_pages",
    metadata,
    _given_key(),
    _required("title", Text),
    Column("etag", Text),
    Column("last_modified", Text),
    _required("content_hash", Text),  # unused, and SQLite 3.34 cannot drop a column
    _required("changed_at", Text),
    _required("record", LargeBinary),  # the rest of the Page, and its menu, compressed
    _required("text", Text),  # plain, as the `texts` view must read without custom functions
    Column("published_at", Text),
    Column("author", Text),
    Column("structure", LargeBinary),  # compressed; null if the first release stored the page
)

verdicts = Table(
    "_verdicts",
    metadata,
    _given_key(),
    Column("category", Text),
    Column("score", Double),
    Column("relevance", Double),
    _required("on_topic", Boolean),
    _required("is_listing", Boolean, "FALSE"),
    _required("method", Text),
    _required("lacks_probes", Boolean),  # thin, but fetched only as a probe, so it had none itself
    Column("reason", Text),
    _required("model", Text),
    _required("alternatives", Text),  # JSON
    _required("terms", Text),  # JSON
    Column("was_on_topic", Boolean),  # when first judged; null until a revision moves it across the line
    Column("kind", Text),
    Column("language", Text),  # ISO 639-1
)

marks = Table(
    "_marks",
    metadata,
    _given_key(),
    _required("crawl_id", _ID),
    _required("is_wanted", Boolean),
    _required("teaches", Boolean),  # an audit's answer does not, so it moves no other page
    _required("marked_at", Text),
)

revisions = Table(
    "_revisions",
    metadata,
    _given_key("crawl_id"),
    _given_key("number", Integer),
    _required("created_at", Text),
    _required("vectors", Text),  # the version of the word vectors
    _required("pages", Integer),
    _required("state", Text),  # JSON
)

# What a revision needs of a page, so that it need not read the page again.
sketches = Table(
    "_sketches",
    metadata,
    _given_key(),
    _required("crawl_id", _ID),
    _required("data", LargeBinary),
    Index("_sketches_by_crawl", "crawl_id"),
)

# This table and the next tell of a crawl's latest audit only.
audits = Table(
    "_audits",
    metadata,
    _given_key("crawl_id"),
    _required("number", Integer),
    _required("drawn_at", Text),
    Column("revision", Integer),
    _required("asked", Integer),  # the pages whose place is below this have been shown
)

# Every page that the audit may ask about, as it was judged then, in a random order.
audit_pages = Table(
    "_audit_pages",
    metadata,
    _given_key(),
    _required("crawl_id", _ID),
    _required("place", Integer),
    _required("was_find", Boolean),
    Column("answer", Text),  # wanted, unwanted or skip
    Index("_audit_pages_in_order", "crawl_id", "place"),
)

links = Table(
    "_links",
    metadata,
    _given_key("page_id"),
    _given_key("position", Integer),
    _required("target_id", _ID),
    _required("nofollow", Boolean),
    _required("anchor", Text),
    _required("context", Text),
    sqlite_with_rowid=False,
)

# One row for a whole site. Each page's record lists the ids of those that it shows.
menu_links = Table(
    "_menu_links",
    metadata,
    _key(),
    _required("host_id", _ID),
    _required("target_id", _ID),
    _required("nofollow", Boolean),
    _required("anchor", Text),
    UniqueConstraint("host_id", "target_id", "nofollow", "anchor", name="_menu_links_once"),
)

patterns = Table(
    "_patterns",
    metadata,
    _given_key("crawl_id"),
    _given_key("pattern"),
    _required("stale_run", Integer),  # its latest pages that had no new text
    _required("phrases", LargeBinary),  # hashes of its latest text
)

# Pages that share a key may be copies of each other.
text_keys = Table(
    "_text_keys",
    metadata,
    _given_key("crawl_id"),
    _given_key("text_key"),
    _given_key("page_id"),
    sqlite_with_rowid=False,
)

# Pages that are new or changed since the last search.
unindexed = Table("_unindexed", metadata, _given_key("page_id"))

# A row for each text in the search index. Its page is null once that text is out of date.
indexed = Table(
    "_indexed", metadata, _key(), Column("page_id", _ID), UniqueConstraint("page_id", name="_indexed_by_page")
)

# This table and the next tell of a crawl's latest refresh only.
refreshes = Table(
    "_refreshes",
    metadata,
    _given_key("crawl_id"),
    _required("started_at", Text),
    _required("active_at", Double),
    _required("requested", _ID, "0"),  # the budget spent
    _required("has_ended", Boolean, "FALSE"),
    Column("last_old_id", BigInteger),  # the greatest id of a frontier row when it began
)

revisits = Table(
    "_revisits",
    metadata,
    _given_key(),
    _required("crawl_id", _ID),
    _required("lift", Double),
    _required("outcome", Text),
)

sitemaps = Table(
    "_sitemaps",
    metadata,
    _given_key(),
    _required("crawl_id", _ID),
    _required("seed_id", _ID),
    _required("level", Integer),
    Column("urls", Integer),  # null until it is read
    Column("problem", Text),
    _required("may_pass", Boolean, "FALSE"),
    Index("_sitemaps_by_seed", "crawl_id", "seed_id"),
)

sitemap_links = Table(
    "_sitemap_links",
    metadata,
    _given_key(),
    _required("crawl_id", _ID),
    _required("sitemap_id", _ID),
    _required("title", Text),
)

# Replies that wait for their verdict, or for their turn to be written to a WARC file.
replies = Table(
    "_replies",
    metadata,
    _given_key(),
    _required("crawl_id", _ID),
    _required("is_due", Boolean),
    _required("record_id", Text),
    _required("record", LargeBinary),
    Index("_replies_due", "crawl_id", "is_due"),
)

# Not correlated, so that a statement reads the marks once, and not once for each page.
_MARKED = select(marks.c.id).correlate(None)

IS_FIND = case(
    (fetches.c.id.in_(_MARKED), fetches.c.id.in_(_MARKED.where(marks.c.is_wanted))),
    else_=func.coalesce(
        and_(verdicts.c.on_topic, ~verdicts.c.is_listing, fetches.c.duplicate_of_id.is_(None)), false()
    ),
)
"""Of a row of `fetches`, and its row of `verdicts` if it has one. A mark wins, even on a listing or copy."""

IS_LIVE_FIND = IS_FIND & fetches.c.vanished_at.is_(None)
IS_VANISHED_FIND = IS_FIND & fetches.c.vanished_at.is_not(None)
"""A page that has vanished keeps its verdict, but is counted apart."""

JUDGED = fetches.outerjoin(verdicts, verdicts.c.id == fetches.c.id)
"""Each fetch, with its verdict if it has one."""
WITH_VERDICTS = fetches.join(verdicts, verdicts.c.id == fetches.c.id)
"""The fetches that have one."""


def is_page() -> ColumnElement[bool]:
    """Of a row of the frontier. A search by URL needs it, as a sitemap may have a page's URL."""
    return frontier.c.role.in_([constant("page"), constant("probe")])


def in_other_language(wanted: Collection[str]) -> ColumnElement[bool]:
    """Of a row of `verdicts`, in a crawl that keeps to the `wanted` languages, or else has none."""
    return verdicts.c.language.is_not(None) & verdicts.c.language.not_in(wanted) if wanted else false()


def id_of_crawl(crawl: str | int) -> ScalarSelect[int] | int:
    """For a condition, from a crawl's name or its id."""
    if isinstance(crawl, int):
        return crawl
    return select(crawls.c.id).where(crawls.c.name == crawl).correlate(None).scalar_subquery()
