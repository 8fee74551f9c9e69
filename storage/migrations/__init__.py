"""The schema's history. Importing this package is cheap: Alembic loads only in `upgrade`."""

from pathlib import Path

from sqlalchemy import Connection

from storage.views import VIEWS

REVISIONS = ("0001", "0002")
"""Every file in `versions/`, oldest first. A change to a view needs a revision too, if only an empty one."""

SQLITE_SCHEMA = Path(__file__).with_name("sqlite_schema.sql")
STATEMENT_END = ";\n\n"


def create(connection: Connection) -> None:
    """Make a new store, inside the caller's transaction. Loading Alembic would slow the start of a crawl."""
    if connection.dialect.name != "sqlite":
        upgrade(connection)
        return
    for statement in SQLITE_SCHEMA.read_text("utf-8").split(STATEMENT_END):
        connection.exec_driver_sql(statement)


def upgrade(connection: Connection) -> None:
    """Bring a store to the newest schema, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    for name in reversed(VIEWS):
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {name}")
    command.upgrade(config, "head")
    for name, query in VIEWS.items():
        connection.exec_driver_sql(
            f"CREATE VIEW {name} AS {query}", execution_options={"no_parameters": True}
        )
