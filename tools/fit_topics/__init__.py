"""Fits every number in `classifier/topic/weights.json`, on tasks that the benchmarks do not report."""
