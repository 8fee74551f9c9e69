"""What `skimhound evaluate` runs, and how its results are shown."""
