"""The schema's history. Importing this package is cheap: Alembic loads only in `upgrade`."""

from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, PrimaryKeyConstraint, String, Table

from storage import tables
from storage.dialects.sqlite import PREFIX_SCHEMA, SEARCH_SCHEMA
from storage.views import VIEWS

REVISIONS = ("0001", "0002", "0003", "0004", "0005", "0006", "0007", "0008")
"""Every file in `versions/`, oldest first. A change to a view needs a revision too, if only an empty one."""

version = Table(
    "alembic_version",
    MetaData(),
    Column("version_num", String(32)),
    PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)


def create(connection: Connection) -> None:
    """Make a new store, inside the caller's transaction. Loading Alembic would slow the start of a crawl."""
    if connection.dialect.name != "sqlite":
        upgrade(connection)
        return
    tables.metadata.create_all(connection, checkfirst=False)
    for statement in (*SEARCH_SCHEMA, PREFIX_SCHEMA):
        connection.exec_driver_sql(statement)
    version.create(connection)
    connection.execute(version.insert().values(version_num=REVISIONS[-1]))
    _replace_views(connection)


def upgrade(connection: Connection, revision: str = REVISIONS[-1]) -> None:
    """Bring a store to a revision, inside the caller's transaction. Only the newest has the views."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, revision)
    if revision == REVISIONS[-1]:
        _replace_views(connection)


def _replace_views(connection: Connection) -> None:
    """What the user has built on them stays. So in PostgreSQL a view can gain columns only at its end."""
    for name, view in VIEWS.items():
        query = view.compile(connection, compile_kwargs={"literal_binds": True})
        if connection.dialect.name == "sqlite":
            find_triggers = "SELECT sql FROM sqlite_master WHERE type = 'trigger' AND lower(tbl_name) = ?"
            triggers = connection.exec_driver_sql(find_triggers, (name,)).scalars().all()
            statements = [f"DROP VIEW IF EXISTS {name}", f"CREATE VIEW {name} AS {query}", *triggers]
        else:
            statements = [f"CREATE OR REPLACE VIEW {name} AS {query}"]
        for statement in statements:
            connection.exec_driver_sql(statement)
