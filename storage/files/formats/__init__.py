"""One module for each format, which streams its rows. `detection` chooses among them."""
