"""Replies that wait for their verdict, or for their turn to be written to a WARC file."""

import sqlalchemy as sa
from alembic import op

from storage.migrations.versions.v0001_first_schema import ID

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "_replies",
        sa.Column("id", ID, primary_key=True, autoincrement=False),  # of the page
        sa.Column("crawl_id", ID, nullable=False),
        sa.Column("is_due", sa.Boolean, nullable=False),
        sa.Column("record_id", sa.Text, nullable=False),
        sa.Column("record", sa.LargeBinary, nullable=False),
    )
    op.create_index("_replies_due", "_replies", ["crawl_id", "is_due"])
