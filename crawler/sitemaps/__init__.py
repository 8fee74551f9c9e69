"""Reads the sitemaps of the seeds' sites into the frontier."""
