"""Readers that stream the rows of a format. `sources` chooses among them."""
