"""A page's kind, date, author and structure, and when a document was first seen."""

import sqlalchemy as sa
from alembic import op

from storage.migrations.versions.v0001_first_schema import TEXT

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _date_documents()
    op.add_column("_pages", sa.Column("published_at", TEXT))
    op.add_column("_pages", sa.Column("author", TEXT))
    op.add_column("_pages", sa.Column("structure", sa.LargeBinary))
    op.add_column("_verdicts", sa.Column("kind", TEXT))
    op.execute("UPDATE _verdicts SET kind = 'listing' WHERE is_listing")


def _date_documents() -> None:
    """From now on a document is a row that has the date. An old one gets that of the page that led to it."""
    op.add_column("_frontier", sa.Column("first_seen_at", TEXT))
    op.execute(
        """UPDATE _frontier SET first_seen_at = coalesce(
            (SELECT first_seen_at FROM _fetches WHERE _fetches.id = _frontier.id),
            (SELECT first_seen_at FROM _fetches WHERE _fetches.id = _frontier.parent_id),
            (SELECT created_at FROM _crawls WHERE _crawls.id = _frontier.crawl_id))
        WHERE held_for = 'document'
            OR id IN (SELECT id FROM _fetches WHERE skipped_for LIKE '%not an HTML page%')"""
    )
    is_document = sa.text("first_seen_at IS NOT NULL")
    op.drop_index("_frontier_documents")
    op.create_index(
        "_frontier_documents",
        "_frontier",
        ["crawl_id"],
        sqlite_where=is_document,
        postgresql_where=is_document,
    )
