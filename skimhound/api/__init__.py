"""What scripts call. `skimhound` itself offers the public names."""
