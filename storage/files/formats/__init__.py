"""One module for each format. Each has `read(stream, name)`, which streams rows."""
