"""Regenerate the two papers' tables beside the published figures: python -m benchmarks.papers."""
