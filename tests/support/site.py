"""A scriptable web site on loopback that logs its requests.

with Site({"/": html("Home", "Some text.", links=["/a"]), "/a": redirect("/")}) as site:
    fetch(site.url("/a"))
    assert site.paths == ["/a", "/"]
"""

import contextlib
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes | Iterator[bytes] = ""
    """An iterator is sent piece by piece, with no length."""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Hit:
    path: str
    headers: dict
    time: float


def html(title="", text="", links=(), menu=()):
    """A page. Each link is a URL, or a pair of URL and anchor text."""

    def anchors(targets):
        pairs = [(link, "more") if isinstance(link, str) else link for link in targets]
        return " ".join(f'<a href="{escape(url)}">{escape(anchor)}</a>' for url, anchor in pairs)

    return (
        f"<!doctype html><title>{escape(title)}</title><body><nav>{anchors(menu)}</nav>"
        f"<main><h1>{escape(title)}</h1><p>{escape(text)} {anchors(links)}</p></main>"
    )


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


class Site:
    """`pages` maps a path to HTML, a Reply, or a function from a Hit to either. Others get 404."""

    def __init__(self, pages=None, host="127.0.0.1", tls=None):
        self.pages = dict(pages or {})
        self.hits = []
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"

    def url(self, path="/"):
        return self.origin + path

    @property
    def paths(self):
        """What was requested, in order, apart from robots.txt."""
        return [hit.path for hit in self.hits if hit.path != "/robots.txt"]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):  # Clients hang up on replies that they do not want.
            super().handle()

    def do_GET(self):
        site = self.server.site
        hit = Hit(self.path, dict(self.headers), time.monotonic())
        site.hits.append(hit)
        reply = site.pages.get(self.path, Reply("Not found", 404))
        if callable(reply):
            reply = reply(hit)
        if not isinstance(reply, Reply):
            reply = Reply(reply)
        time.sleep(reply.delay)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        is_whole = isinstance(body, bytes)
        ending = {"Content-Length": len(body)} if is_whole else {"Connection": "close"}
        headers = {"Content-Type": reply.content_type, **ending, **reply.headers}
        for name, value in headers.items():
            if value not in (None, ""):
                self.send_header(name, value)
        self.end_headers()
        for piece in [body] if is_whole else body:
            self.wfile.write(piece)

    def log_message(self, *_):
        pass
