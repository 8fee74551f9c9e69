"""The full-text index, and an index for the `documents` view."""

import sqlalchemy as sa
from alembic import op

from storage.migrations.versions.v0001_first_schema import ID
from storage.sqlite import FULL_TEXT_SCHEMA

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    documents = sa.text("held_for = 'document'")
    op.create_index(
        "_frontier_documents", "_frontier", ["crawl_id"], sqlite_where=documents, postgresql_where=documents
    )
    # Pages that are new or changed since the last search.
    op.create_table("_unindexed", sa.Column("page_id", ID, primary_key=True, autoincrement=False))
    # A row for each text in the index. Its page is null once that text is out of date.
    op.create_table(
        "_indexed",
        sa.Column("id", ID, primary_key=True),
        sa.Column("page_id", ID),
        sa.UniqueConstraint("page_id", name="_indexed_by_page"),
    )
    op.execute("INSERT INTO _unindexed SELECT id FROM _pages")
    for statement in FULL_TEXT_SCHEMA:
        op.execute(statement)
