"""The language of each judged page."""

import sqlalchemy as sa
from alembic import op

from storage.migrations.versions.v0001_first_schema import TEXT

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("_verdicts", sa.Column("language", TEXT))
