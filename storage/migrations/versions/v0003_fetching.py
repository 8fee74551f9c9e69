"""Sites that refuse the crawler, and an index for giving each host its turn."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "_refusals",
        sa.Column("crawl_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("origin", sa.Text, primary_key=True),
        sa.Column("streak", sa.Integer, nullable=False),
    )
    has_work = sa.text("best_priority IS NOT NULL")
    op.create_index(
        "_hosts_least_served",
        "_hosts",
        ["crawl_id", "requested", sa.text("best_priority DESC")],
        sqlite_where=has_work,
        postgresql_where=has_work,
    )
