"""What `skimhound evaluate` runs, and how its outcome is shown."""
