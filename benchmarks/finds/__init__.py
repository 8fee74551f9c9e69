"""Finds on real sites: the benchmark, and the tasks that the weights are fitted on."""
