"""Fit the model of kinds."""
