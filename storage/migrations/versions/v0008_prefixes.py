"""An index of words as they are spelt, in which to search by a prefix. The next search fills it."""

from alembic import op

from storage.dialects.sqlite import PREFIX_SCHEMA

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.execute(
        "INSERT INTO _unindexed SELECT page_id FROM _indexed WHERE page_id IS NOT NULL ON CONFLICT DO NOTHING"
    )
    op.execute("DELETE FROM _indexed")  # In PostgreSQL, that empties `_search` too.
    if op.get_bind().dialect.name == "sqlite":
        op.execute("INSERT INTO _search (_search) VALUES ('delete-all')")
        op.execute(PREFIX_SCHEMA)
