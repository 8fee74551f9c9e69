"""Kills Skimhound at random moments, and checks that no page or mark is lost or doubled."""
