"""Fit the network that finds the main text."""
