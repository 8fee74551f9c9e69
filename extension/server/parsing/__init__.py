"""Parses tabs in processes of their own. A parse cannot be interrupted, but a process can be ended."""
