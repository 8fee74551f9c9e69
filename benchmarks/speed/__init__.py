"""Skimhound's speed beside its peers, on the same pages and in the same run."""
