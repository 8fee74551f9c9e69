"""Crawls that the browser starts, each in a process of its own."""
