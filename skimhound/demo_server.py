"""Serves a bundled site on loopback."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer


class _Server(ThreadingTCPServer):
    """Not an HTTPServer, which first looks up its own name: on macOS that can take half a minute."""

    daemon_threads = True
    request_queue_size = 64


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """A line for each request would bury the results."""


@contextmanager
def serve_demo_site(folder: str = "demo_site") -> Iterator[str]:
    """Gives the site's origin, on a free port."""
    handler = partial(_Handler, directory=str(Path(__file__).with_name(folder)))
    with _Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
