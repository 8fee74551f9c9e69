"""How a link spelt a URL."""

import sqlalchemy as sa
from alembic import op

from storage.migrations.versions.v0001_first_schema import TEXT

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("_frontier", sa.Column("spelling", TEXT))
