"""The most that one site can make a fetcher spend."""

MAX_REPLY_BYTES = 10 * 1024 * 1024
"""Counted after decompression."""

MAX_ROBOTS_BYTES = 512 * 1024
"""How much of a robots.txt is read. RFC 9309 asks for at least 500 KiB."""

LARGE_PDFS_AT_ONCE = 2
"""How many PDFs may be downloaded past `MAX_REPLY_BYTES` at the same time."""

MAX_BACKLOG_BYTES = 100 * 1024 * 1024
"""While more than this waits to be read, no large PDF is downloaded further."""

REDIRECTS = frozenset({301, 302, 303, 307, 308})
MAX_REDIRECTS = 10
REPLY_TIMEOUT_SECONDS = 30.0
PDF_SECONDS_PER_MIB = 8.0
"""What a PDF gains on top of that, as it arrives. It is enough for a line of 1 Mbit/s."""

DEFAULT_DELAY_SECONDS = 1.0
"""The pause between requests to one host, in a crawl and outside one."""
