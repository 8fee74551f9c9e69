"""All that is particular to one database. SQL anywhere else in `storage` must run on both."""
