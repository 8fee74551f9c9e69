"""Spreads the work of `classify` over this machine's cores, or over a Dask cluster."""
