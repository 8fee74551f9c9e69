"""A page's kind, date, author and structure, and when a document was first seen."""

import sqlalchemy as sa
from alembic import op

from storage.migrations.versions.v0001_first_schema import TEXT

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("_frontier", sa.Column("first_seen_at", TEXT))
    op.add_column("_pages", sa.Column("published_at", TEXT))
    op.add_column("_pages", sa.Column("author", TEXT))
    op.add_column("_pages", sa.Column("structure", sa.LargeBinary))
    op.add_column("_verdicts", sa.Column("kind", TEXT))
    op.execute("UPDATE _verdicts SET kind = 'listing' WHERE is_listing")
