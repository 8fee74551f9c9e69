"""Writes the statements that make a new SQLite store. Run it after a change to a migration or a view."""

from sqlalchemy import create_engine

from storage import migrations


def schema_script() -> str:
    with create_engine("sqlite://").connect() as connection:
        migrations.upgrade(connection)
        # FTS5 makes the tables behind `_search` by itself.
        sql = (
            "SELECT sql FROM sqlite_master WHERE sql IS NOT NULL AND name NOT GLOB '_search_*' ORDER BY rowid"
        )
        statements = list(connection.exec_driver_sql(sql).scalars())
    statements.append(f"INSERT INTO alembic_version VALUES ('{migrations.REVISIONS[-1]}')")
    script = "".join(f"{statement.strip()}{migrations.STATEMENT_END}" for statement in statements)
    lines = ["-- Made from the migrations by `python -m tools.build_schema`.", *script.splitlines()]
    return "".join(f"{line.rstrip()}\n" for line in lines)


if __name__ == "__main__":
    migrations.SQLITE_SCHEMA.write_text(schema_script(), "utf-8", newline="\n")
