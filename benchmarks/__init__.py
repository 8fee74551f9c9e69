"""Measurements on outside corpora. Run each as `python -m benchmarks.NAME`."""
