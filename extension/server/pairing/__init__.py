"""How an extension comes by the token."""
