"""The loopback server that answers the browser extension."""
