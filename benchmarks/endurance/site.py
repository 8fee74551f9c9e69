"""Made-up sites on loopback, in a process of their own. The first reply for some pages is faulty."""

import multiprocessing
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.sharedctypes import Synchronized

from tests.support.handbook import CHAPTERS, SHARED

FAULTS = ("500", "503", "cut short", "dropped", "no HTTP", "bad gzip")

_FIRST_PAGES, _NEW_PAGES, _FAULTY_SHARE = 40, 3, 0.08


def size_of(edition: int) -> int:
    return _FIRST_PAGES + _NEW_PAGES * edition


def stamp(site: int, number: int, edition: int) -> str:
    """A word by which a page's text tells where it is from. Each edition changes every other page."""
    return f"stamp{site}x{number}x{edition if number % 2 else 0}"


def page(site: int, number: int, edition: int) -> bytes:
    """Page 0 lists what is new in later editions, and the others form a tree with some links across."""
    chance = random.Random(word := stamp(site, number, edition))
    title, own = list(CHAPTERS.items())[number % len(CHAPTERS)]
    text = " ".join([word, *chance.choices(SHARED.split() + own.split() * 3, k=150)])
    targets = [child for child in range(3 * number + 1, 3 * number + 4) if child < _FIRST_PAGES]
    targets += chance.sample(range(_FIRST_PAGES), 2)
    targets += range(_FIRST_PAGES, size_of(edition)) if number == 0 else []
    links = " ".join(f'<a href="{target}">{list(CHAPTERS)[target % len(CHAPTERS)]}</a>' for target in targets)
    return f"<title>{title} {number}</title><main><p>{text}</p><p>See {links}</p></main>".encode()


@contextmanager
def serving(edition: Synchronized, faults: Synchronized) -> Iterator[str]:
    """Gives the origin. A page is at /SITE/NUMBER, and `faults` counts the faulty replies."""
    asked: set[tuple[str, int]] = set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            with suppress(OSError):  # The crawl has been killed.
                self.wfile.write(self._reply())

        def _reply(self) -> bytes:
            if self.path == "/robots.txt":
                return b"HTTP/1.0 404 Not Found\r\n\r\n"
            key, body = (self.path, edition.value), page(*map(int, self.path.split("/")[1:]), edition.value)
            chance = random.Random(str(key))
            fault = key not in asked and chance.random() < _FAULTY_SHARE and chance.choice(FAULTS)
            asked.add(key)
            faults.value += bool(fault)
            head = f"HTTP/1.0 {fault if fault in ('500', '503') else 200} X\r\nContent-Type: text/html\r\n"
            head += f"Content-Length: {len(body)}\r\n" + "Content-Encoding: gzip\r\n" * (fault == "bad gzip")
            broken = {"dropped": b"", "no HTTP": b"\x00\x01\r\n\r\n"}
            whole = f"{head}\r\n".encode() + (b"\x1f\x8b" + body[2:] if fault == "bad gzip" else body)
            return broken.get(str(fault), whole[:-200] if fault == "cut short" else whole)

    class Server(ThreadingHTTPServer):
        request_queue_size = socket.SOMAXCONN

        def handle_error(self, *_: object) -> None:
            pass

    with Server(("127.0.0.1", 0), Handler) as server:
        process = multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True)
        process.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            process.kill()
