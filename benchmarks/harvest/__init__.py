"""Harvest on the wiki corpus: `python -m benchmarks.harvest`."""
