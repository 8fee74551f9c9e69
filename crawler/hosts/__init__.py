"""How each site is faring: when to back off, when to wait, and when to leave it alone."""
