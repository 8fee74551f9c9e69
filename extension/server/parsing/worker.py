"""A process that parses pages: a line of JSON and the page in, a line out. It ends when its input does."""

import json
import os
import queue
import sys
import threading
from typing import Any, BinaryIO

from classifier.errors import PageRefusedError
from classifier.html.parsing import parse_html
from crawler.workers.leash import take_standard_input
from extension.server.parsing.forms import without_form_values

_MAX_MEMORY_BYTES = 2 << 30
# Finding links can cost as much as the parse, and a page with more text is hardly ever judged by them.
_SHORT_TEXT_CHARACTERS = 1000


def main() -> None:
    _limit_memory()
    jobs: queue.SimpleQueue[list[Any]] = queue.SimpleQueue()
    # In a thread, so that the server's end is noticed in the middle of a parse too.
    threading.Thread(target=_take_jobs, args=(take_standard_input(), jobs), daemon=True).start()
    _send("ready")
    while True:
        _send(_parse(*jobs.get()))


def _take_jobs(orders: BinaryIO, jobs: queue.SimpleQueue[list[Any]]) -> None:
    try:
        for line in orders:
            size, *details = json.loads(line)
            jobs.put([orders.read(size).decode(), *details])
    finally:
        os._exit(0)


def _parse(html: str, url: str, to_keep: bool, needs_links: bool) -> dict[str, Any]:
    try:
        if to_keep:
            html = without_form_values(html)
        page = parse_html(html, url)
    except PageRefusedError as refusal:
        return {"refusal": str(refusal)}
    links = page.links if needs_links or len(page.text) < _SHORT_TEXT_CHARACTERS else None
    return {"page": page.to_record(), "links": links, "html": html if to_keep else ""}


def _send(message: object) -> None:
    sys.stdout.buffer.write(json.dumps(message).encode() + b"\n")
    sys.stdout.buffer.flush()


def _limit_memory() -> None:
    """Some kilobytes of unclosed tags can ask for gigabytes. Only Linux enforces this limit."""
    if sys.platform == "linux":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if hard == resource.RLIM_INFINITY or hard > _MAX_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, hard))


if __name__ == "__main__":
    main()
