"""A frontier row's role is a column. It was the flag `is_probe`, or `#sitemap` at the end of the URL."""

from alembic import op

revision = "0003"
down_revision = "0002"

_IS_SITEMAP = "substr(url, length(url) - 7) = '#sitemap'"
_ROLE = f"CASE WHEN {_IS_SITEMAP} THEN 'sitemap' WHEN is_probe THEN 'probe' ELSE 'page' END"
_URL = f"CASE WHEN {_IS_SITEMAP} THEN substr(url, 1, length(url) - 8) ELSE url END"
_IS_PAGE = "role IN ('page', 'probe')"

_SQLITE_COLUMNS = {
    "id": "INTEGER NOT NULL",
    "crawl_id": "INTEGER NOT NULL",
    "url": "TEXT NOT NULL",
    "host_id": "INTEGER NOT NULL",
    "state": "TEXT NOT NULL",
    "held_for": "TEXT",
    "depth": "INTEGER NOT NULL",
    "parent_id": "INTEGER",
    **dict.fromkeys(("is_seed", "awaited", "wanted", "expanded", "paid"), "BOOLEAN DEFAULT FALSE NOT NULL"),
    "affinity": "DOUBLE DEFAULT 0 NOT NULL",
    "votes": "INTEGER DEFAULT 0 NOT NULL",
    "support": "DOUBLE DEFAULT 0 NOT NULL",
    "clue": "TEXT DEFAULT '' NOT NULL",
    "damping": "DOUBLE DEFAULT 1 NOT NULL",
    "rank": "DOUBLE DEFAULT 0 NOT NULL",
    "priority": "DOUBLE DEFAULT 0 NOT NULL",
    "tries": "INTEGER DEFAULT 0 NOT NULL",
    "retry_at": "DOUBLE",
    "redirects": "INTEGER DEFAULT 0 NOT NULL",
    "redirect_url": "TEXT",
    "same_as_id": "INTEGER",
    "worker_id": "TEXT",
    "detour": "INTEGER DEFAULT 0 NOT NULL",
    "pattern": "BIGINT",
    "vouched": "BOOLEAN DEFAULT FALSE NOT NULL",
    "is_stale": "BOOLEAN",
    "lift": "DOUBLE DEFAULT 0 NOT NULL",
    "due": "BOOLEAN DEFAULT FALSE NOT NULL",
    "role": "TEXT DEFAULT 'page' NOT NULL",
}


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        _alter_in_postgresql()
    else:
        _rebuild_in_sqlite()


def _alter_in_postgresql() -> None:
    op.execute("""ALTER TABLE _frontier ADD COLUMN role TEXT COLLATE "C" DEFAULT 'page' NOT NULL""")
    op.execute("DROP INDEX _frontier_once")
    op.execute(f"UPDATE _frontier SET role = {_ROLE}, url = {_URL} WHERE is_probe OR {_IS_SITEMAP}")
    url_bytes = "decode(replace(url, chr(92), repeat(chr(92), 2)), 'escape')"
    digest = f"substr(sha256(int8send(crawl_id) || {url_bytes}), 1, 16)"
    op.execute(f"CREATE UNIQUE INDEX _frontier_once ON _frontier ({digest}, ({_IS_PAGE}))")
    # The view must let go of the column. To drop it would drop the user's views and grants too.
    if results := op.get_bind().exec_driver_sql("SELECT pg_get_viewdef(to_regclass('results'))").scalar():
        results = results.replace("u.is_probe", "u.role = 'probe' AS is_probe")
        op.execute(f"CREATE OR REPLACE VIEW results AS {results}")
    op.execute("ALTER TABLE _frontier DROP COLUMN is_probe")
    op.execute("ANALYZE _frontier")


def _rebuild_in_sqlite() -> None:
    """SQLite cannot drop a table's UNIQUE constraint."""
    run = op.get_bind().exec_driver_sql
    attached = run("""SELECT sql FROM sqlite_master WHERE tbl_name = '_frontier' AND type != 'table'
                      AND name != '_frontier_seeds' AND sql NOT LIKE '%is_probe%'""").all()
    # Or SQLite would check the user's views, and point them to the old table.
    run("PRAGMA legacy_alter_table = ON")
    run("ALTER TABLE _frontier RENAME TO _frontier_0002")
    run("PRAGMA legacy_alter_table = OFF")
    columns = ", ".join(f"{name} {kind}" for name, kind in _SQLITE_COLUMNS.items())
    run(f"CREATE TABLE _frontier ({columns}, PRIMARY KEY (id))")
    values = ", ".join({"url": _URL, "role": _ROLE}.get(name, name) for name in _SQLITE_COLUMNS)
    run(f"INSERT INTO _frontier SELECT {values} FROM _frontier_0002")
    run("DROP TABLE _frontier_0002")
    run(f"CREATE UNIQUE INDEX _frontier_by_url ON _frontier (url, crawl_id, {_IS_PAGE})")
    # SQLAlchemy writes a flag so, and SQLite uses a partial index only for the very same condition.
    run("CREATE INDEX _frontier_seeds ON _frontier (crawl_id, id) WHERE is_seed = 1")
    for (statement,) in attached:
        run(statement)
