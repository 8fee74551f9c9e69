"""How a link spelt a URL, and which URLs were known before a refresh."""

import sqlalchemy as sa
from alembic import op

from storage.migrations.versions.v0001_first_schema import TEXT

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("_frontier", sa.Column("spelling", TEXT))
    op.add_column("_refreshes", sa.Column("last_old_id", sa.BigInteger))
