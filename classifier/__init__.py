"""Bytes in, verdict out. No network and no database."""
