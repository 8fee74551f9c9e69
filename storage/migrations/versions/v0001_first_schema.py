"""The first schema.

Tables are internal, and start with an underscore to say so. A crawl knows each URL by one frontier row,
whose id also keys its fetch, its page and its verdict. Times that users see are ISO 8601 text in UTC;
times that schedule work are seconds since 1970.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

from storage.dialects import postgresql_search, sqlite

revision = "0001"
down_revision = None

# SQLite generates a key only for a column of type INTEGER, which has 64 bits there.
ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
# Both databases then sort by code point.
TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _is_postgresql() -> bool:
    return op.get_bind().dialect.name == "postgresql"


def _key() -> sa.Column[Any]:
    return sa.Column("id", ID, primary_key=True)


def _given_key(name: str = "id") -> sa.Column[Any]:
    return sa.Column(name, ID, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any, default: str | None = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=sa.text(default) if default else None)


def _partial_index(name: str, table: str, columns: list[Any], where: str) -> None:
    op.create_index(name, table, columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))


def upgrade() -> None:
    _create_crawls()
    _create_hosts()
    _create_frontier()
    _create_pages()
    _create_links()
    _create_novelty()
    _create_search()
    _create_refreshes()
    _create_sitemaps()


def _create_crawls() -> None:
    op.create_table(
        "_crawls",
        _key(),
        sa.Column("name", TEXT, nullable=False, unique=True),
        _required("seeds", TEXT),  # JSON
        _required("options", TEXT),  # JSON: as last run
        sa.Column("topic", TEXT),  # JSON; null until a topic from the seeds is formed
        _required("topic_description", TEXT),
        _required("requested", ID, "0"),  # the budget spent
        sa.Column("stop_reason", TEXT),
        _required("created_at", TEXT),
        _required("updated_at", TEXT),
    )
    op.create_table("_experience", _given_key("crawl_id"), _required("state", TEXT))  # JSON
    op.create_table("_workers", sa.Column("id", TEXT, primary_key=True), _required("crawl_id", ID))


def _create_hosts() -> None:
    op.create_table(
        "_hosts",
        _key(),
        _required("crawl_id", ID),
        _required("name", TEXT),
        sa.Column("best_priority", sa.Double),  # of its queued URLs; null if it has none
        _required("next_allowed_at", sa.Double, "0"),
        _required("requested", ID, "0"),
        _required("refreshed", ID, "0"),  # its share of the latest refresh's budget
        sa.Column("worker_id", TEXT),  # of the worker that holds it
        sa.UniqueConstraint("crawl_id", "name", name="_hosts_by_name"),
    )
    _partial_index("_hosts_held", "_hosts", ["crawl_id"], "worker_id IS NOT NULL")
    best_first = ["crawl_id", sa.text("best_priority DESC"), "next_allowed_at"]
    _partial_index("_hosts_best_first", "_hosts", best_first, "best_priority IS NOT NULL")
    least_served = ["crawl_id", "requested", sa.text("best_priority DESC")]
    _partial_index("_hosts_least_served", "_hosts", least_served, "best_priority IS NOT NULL")
    op.create_table(
        "_refusals",
        _given_key("crawl_id"),
        sa.Column("origin", TEXT, primary_key=True),
        _required("streak", sa.Integer),
    )
    op.create_table(
        "_robots",
        _given_key("crawl_id"),
        sa.Column("origin", TEXT, primary_key=True),
        _required("status", sa.Integer),
        _required("body", sa.LargeBinary),
        _required("expires_at", sa.Double),
    )


def _create_frontier() -> None:
    op.create_table(
        "_frontier",
        _key(),
        _required("crawl_id", ID),
        _required("url", TEXT),
        _required("host_id", ID),  # of the next request, so a redirect changes it
        _required("state", TEXT),
        sa.Column("held_for", TEXT),
        _required("depth", sa.Integer),
        sa.Column("parent_id", ID),
        _required("is_seed", sa.Boolean, "FALSE"),
        _required("is_probe", sa.Boolean, "FALSE"),
        _required("awaited", sa.Boolean, "FALSE"),
        _required("wanted", sa.Boolean, "FALSE"),
        _required("expanded", sa.Boolean, "FALSE"),
        _required("paid", sa.Boolean, "FALSE"),
        _required("affinity", sa.Double, "0"),
        _required("votes", sa.Integer, "0"),
        _required("support", sa.Double, "0"),
        _required("clue", TEXT, "''"),
        _required("damping", sa.Double, "1"),
        _required("rank", sa.Double, "0"),
        _required("priority", sa.Double, "0"),
        _required("tries", sa.Integer, "0"),
        sa.Column("retry_at", sa.Double),
        _required("redirects", sa.Integer, "0"),
        sa.Column("redirect_url", TEXT),
        sa.Column("same_as_id", ID),
        sa.Column("worker_id", TEXT),
        _required("detour", sa.Integer, "0"),
        sa.Column("pattern", sa.BigInteger),
        _required("vouched", sa.Boolean, "FALSE"),
        sa.Column("is_stale", sa.Boolean),
        _required("lift", sa.Double, "0"),
        _required("due", sa.Boolean, "FALSE"),
        sa.UniqueConstraint("url", "crawl_id", name="_frontier_by_url").ddl_if(dialect="sqlite"),
    )
    if _is_postgresql():
        # An entry of a B-tree cannot hold a long URL. A hash index finds one, but cannot keep it unique.
        url_bytes = "decode(replace(url, chr(92), repeat(chr(92), 2)), 'escape')"
        digest = f"substr(sha256(int8send(crawl_id) || {url_bytes}), 1, 16)"
        op.execute(f"CREATE UNIQUE INDEX _frontier_once ON _frontier ({digest})")
        op.execute("CREATE INDEX _frontier_by_url ON _frontier USING hash (url)")
    queue = ["host_id", sa.text("priority DESC"), "id"]
    _partial_index("_frontier_queued", "_frontier", queue, "state = 'queued'")
    _partial_index("_frontier_leased", "_frontier", ["crawl_id"], "state = 'leased'")
    _partial_index("_frontier_waiting", "_frontier", ["crawl_id", "id"], "state = 'waiting'")
    _partial_index("_frontier_deferred", "_frontier", ["crawl_id", "retry_at"], "state = 'deferred'")
    _partial_index("_frontier_seeds", "_frontier", ["crawl_id", "id"], "is_seed")
    _partial_index("_frontier_by_pattern", "_frontier", ["pattern", "paid"], "pattern IS NOT NULL")
    _partial_index("_frontier_documents", "_frontier", ["crawl_id"], "held_for = 'document'")
    op.create_table("_probes", _given_key("page_id"), _given_key("target_id"))


def _create_pages() -> None:
    op.create_table(
        "_fetches",
        _given_key(),
        _required("crawl_id", ID),
        _required("final_url", TEXT),
        sa.Column("status", sa.Integer),
        sa.Column("error", TEXT),
        sa.Column("content_type", TEXT),
        sa.Column("skipped_for", TEXT),  # why a reply was not classified
        sa.Column("duplicate_of_id", ID),
        _required("first_seen_at", TEXT),
        _required("fetched_at", TEXT),
        sa.Column("vanished_at", TEXT),
    )
    op.create_index("_fetches_by_crawl", "_fetches", ["crawl_id"])
    # Apart from the fetch, so that a later fetch that fails leaves the last good page.
    op.create_table(
        "_pages",
        _given_key(),
        _required("title", TEXT),
        sa.Column("etag", TEXT),
        sa.Column("last_modified", TEXT),
        _required("content_hash", TEXT),
        _required("changed_at", TEXT),
        _required("record", sa.LargeBinary),  # the rest of the Page, and its menu, compressed
        _required("text", TEXT),  # plain, as the `texts` view must read without custom functions
    )
    op.create_table(
        "_verdicts",
        _given_key(),
        sa.Column("category", TEXT),
        sa.Column("score", sa.Double),
        sa.Column("relevance", sa.Double),
        _required("on_topic", sa.Boolean),
        _required("is_listing", sa.Boolean, "FALSE"),
        _required("method", TEXT),
        _required("lacks_probes", sa.Boolean),  # thin, but fetched only as a probe, so it had none itself
        sa.Column("reason", TEXT),
        _required("model", TEXT),
        _required("alternatives", TEXT),  # JSON
        _required("terms", TEXT),  # JSON
    )


def _create_links() -> None:
    op.create_table(
        "_links",
        _given_key("page_id"),
        sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
        _required("target_id", ID),
        _required("nofollow", sa.Boolean),
        _required("anchor", TEXT),
        _required("context", TEXT),
        sqlite_with_rowid=False,
    )
    # One row for a whole site. Each page's record lists the ids of those that it shows.
    op.create_table(
        "_menu_links",
        _key(),
        _required("host_id", ID),
        _required("target_id", ID),
        _required("nofollow", sa.Boolean),
        _required("anchor", TEXT),
        sa.UniqueConstraint("host_id", "target_id", "nofollow", "anchor", name="_menu_links_once"),
    )


def _create_novelty() -> None:
    op.create_table(
        "_patterns",
        _given_key("crawl_id"),
        _given_key("pattern"),
        _required("stale_run", sa.Integer),  # its latest pages that had no new text
        _required("phrases", sa.LargeBinary),  # hashes of its latest text
    )
    # Pages that share a key may be copies of each other.
    op.create_table(
        "_text_keys",
        _given_key("crawl_id"),
        _given_key("text_key"),
        _given_key("page_id"),
        sqlite_with_rowid=False,
    )


def _create_search() -> None:
    # Pages that are new or changed since the last search.
    op.create_table("_unindexed", _given_key("page_id"))
    # A row for each text in the index. Its page is null once that text is out of date.
    op.create_table(
        "_indexed", _key(), sa.Column("page_id", ID), sa.UniqueConstraint("page_id", name="_indexed_by_page")
    )
    for statement in postgresql_search.SEARCH_SCHEMA if _is_postgresql() else sqlite.SEARCH_SCHEMA:
        op.execute(statement)


def _create_refreshes() -> None:
    """Both tables tell of a crawl's latest refresh only."""
    op.create_table(
        "_refreshes",
        _given_key("crawl_id"),
        _required("started_at", TEXT),
        _required("active_at", sa.Double),
        _required("requested", ID, "0"),  # the budget spent
        _required("has_ended", sa.Boolean, "FALSE"),
    )
    op.create_table(
        "_revisits",
        _given_key(),
        _required("crawl_id", ID),
        _required("lift", sa.Double),
        _required("outcome", TEXT),
    )


def _create_sitemaps() -> None:
    op.create_table(
        "_sitemaps",
        _given_key(),
        _required("crawl_id", ID),
        _required("seed_id", ID),
        _required("level", sa.Integer),
        sa.Column("urls", sa.Integer),  # null until it is read
        sa.Column("problem", TEXT),
        _required("may_pass", sa.Boolean, "FALSE"),
    )
    op.create_index("_sitemaps_by_seed", "_sitemaps", ["crawl_id", "seed_id"])
    op.create_table(
        "_sitemap_links",
        _given_key(),
        _required("crawl_id", ID),
        _required("sitemap_id", ID),
        _required("title", TEXT),
    )
