"""A crawl's processes. With `--workers`, the command is one worker, and starts the others."""
