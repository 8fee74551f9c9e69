"""The wiki corpus as a site on loopback."""

import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.corpora import data_folder


@contextmanager
def serve_wiki(log: Path, *, hosts: int = 1, latency: float = 0.0) -> Iterator[str]:
    """Gives the origin of the article /wiki/Zebra. `log` gets the time, host and path of each request."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    script = data_folder().parent / "tools" / "serve_wiki.py"
    options = [f"--port={port}", f"--log={log}", f"--hosts={hosts}", f"--latency={latency}"]
    with subprocess.Popen(
        [sys.executable, script, *options], stdout=subprocess.PIPE, encoding="utf-8"
    ) as server:
        try:
            yield server.stdout.readline().partition("/wiki/")[0]
        finally:
            server.terminate()
