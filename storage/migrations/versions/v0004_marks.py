"""The user's marks, the revisions of a topic, and audits."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from storage.migrations.versions.v0001_first_schema import ID, TEXT

revision = "0004"
down_revision = "0003"


def _key(name: str = "id", kind: Any = ID) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def upgrade() -> None:
    op.add_column("_verdicts", sa.Column("was_on_topic", sa.Boolean))
    op.create_table(
        "_marks",
        _key(),
        _required("crawl_id", ID),
        _required("is_wanted", sa.Boolean),
        _required("teaches", sa.Boolean),
        _required("marked_at", TEXT),
    )
    op.create_table(
        "_revisions",
        _key("crawl_id"),
        _key("number", sa.Integer),
        _required("created_at", TEXT),
        _required("vectors", TEXT),
        _required("pages", sa.Integer),
        _required("state", TEXT),
    )
    op.create_table("_sketches", _key(), _required("crawl_id", ID), _required("data", sa.LargeBinary))
    op.create_index("_sketches_by_crawl", "_sketches", ["crawl_id"])
    op.create_table(
        "_audits",
        _key("crawl_id"),
        _required("number", sa.Integer),
        _required("drawn_at", TEXT),
        sa.Column("revision", sa.Integer),
        _required("asked", sa.Integer),
    )
    op.create_table(
        "_audit_pages",
        _key(),
        _required("crawl_id", ID),
        _required("place", sa.Integer),
        _required("was_find", sa.Boolean),
        sa.Column("answer", TEXT),
    )
    op.create_index("_audit_pages_in_order", "_audit_pages", ["crawl_id", "place"])
