"""The store: schema, migrations, frontier and results."""
