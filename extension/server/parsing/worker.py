"""A process that parses pages: one line of JSON in, one line out. It ends when its input does."""

import json
import os
import queue
import sys
import threading
from typing import Any

from classifier.errors import PageRefusedError
from classifier.html.parsing import parse_html
from extension.server.parsing.forms import without_form_values

_MAX_MEMORY_BYTES = 2 << 30


def main() -> None:
    _limit_memory()
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    # In a thread, so that the server's end is noticed in the middle of a parse too.
    threading.Thread(target=_take_jobs, args=(jobs,), daemon=True).start()
    _send("ready")
    while True:
        _send(_parse(*json.loads(jobs.get())))


def _take_jobs(jobs: queue.SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        jobs.put(line)
    os._exit(0)


def _parse(url: str, html: str, to_keep: bool) -> dict[str, Any]:
    url, html = _well_formed(url), _well_formed(html)
    try:
        if to_keep:
            html = without_form_values(html)
        page = parse_html(html, url)
    except PageRefusedError as refusal:
        return {"refusal": str(refusal)}
    return {"page": page.to_record(), "links": page.links, "html": html if to_keep else ""}


def _well_formed(text: str) -> str:
    """JavaScript strings, and so JSON, can hold half of a surrogate pair."""
    return text.encode("utf-8", errors="replace").decode("utf-8")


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
