"""The browser extension and the local server that answers it."""
