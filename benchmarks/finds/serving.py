"""A task's site on loopback, with the requests that it has had."""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from benchmarks.finds.sites import Site, manual_server


class Server(NamedTuple):
    origin: str
    requested: Callable[[], list[str]]
    """The paths of the pages served so far, in order."""


def serving(site: Site, opaque: bool) -> AbstractContextManager[Server]:
    is_whole_manual = site.package and not site.is_part
    return _manual_server(site, opaque) if is_whole_manual else _own_server(site, opaque)


@contextmanager
def _manual_server(site: Site, opaque: bool) -> Iterator[Server]:
    def requested() -> list[str]:
        lines = (line.split("\t") for line in log.read_text(encoding="utf-8").splitlines())
        return [path for _, _, path, status in lines if status == "200"]

    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        command = [sys.executable, manual_server(), site.package, site.folder, "--port=0", f"--log={log}"]
        with subprocess.Popen(command + ["--opaque"] * opaque, stdout=subprocess.PIPE) as server:
            try:
                yield Server(server.stdout.readline().decode().strip(), requested)
            finally:
                server.terminate()


@contextmanager
def _own_server(site: Site, opaque: bool) -> Iterator[Server]:
    """The corpora's tools serve no part of a site, and no wiki at opaque addresses."""
    requested: list[str] = []

    class Pages(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not (path := site.path_at(self.path, opaque)):
                self.send_error(404)
                return
            requested.append(path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(site.page(path, opaque))

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Server(f"http://127.0.0.1:{server.server_port}", requested.copy)
        finally:
            server.shutdown()
