"""What a crawl remembers in order to tunnel, to mark copies and to leave traps."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("_frontier", sa.Column("detour", sa.Integer, nullable=False, server_default="0"))
    op.add_column("_frontier", sa.Column("pattern", sa.BigInteger))
    op.add_column("_frontier", sa.Column("vouched", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("_frontier", sa.Column("is_stale", sa.Boolean))
    where = sa.text("pattern IS NOT NULL")
    op.create_index(
        "_frontier_by_pattern", "_frontier", ["pattern", "paid"], sqlite_where=where, postgresql_where=where
    )
    op.create_table(
        "_patterns",
        sa.Column("crawl_id", sa.BigInteger, primary_key=True),
        sa.Column("pattern", sa.BigInteger, primary_key=True),
        sa.Column("stale_run", sa.Integer, nullable=False),  # its latest pages that had no new text
        sa.Column("phrases", sa.LargeBinary, nullable=False),  # hashes of its latest text
    )
    # Pages that share a key may be copies of each other.
    op.create_table(
        "_text_keys",
        sa.Column("crawl_id", sa.BigInteger, primary_key=True),
        sa.Column("text_key", sa.BigInteger, primary_key=True),
        sa.Column("page_id", sa.BigInteger, primary_key=True),
        sqlite_with_rowid=False,
    )
