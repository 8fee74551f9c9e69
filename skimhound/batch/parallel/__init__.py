"""Shares the work of `classify` among this machine's cores, or a Dask cluster's."""
