"""What is particular to one database, apart from migrations and the expressions of `storage.sql`."""
