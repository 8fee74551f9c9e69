"""Reads the files in which a site lists its pages."""
