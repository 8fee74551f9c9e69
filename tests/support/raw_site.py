"""A site on loopback that sends the very bytes that it is given, however wrong they are."""

import contextlib
import socket
import struct
import threading
import time
from socketserver import StreamRequestHandler, ThreadingTCPServer


class Reset(bytes):
    """A reply after which the connection is reset."""


def reply(body=b"", *lines, status=200, content_type=b"text/html"):
    """It has no length unless a line gives one."""
    lines = [b"Content-Type: " + content_type, *lines] if content_type else lines
    head = [b"HTTP/1.1 %d OK" % status, b"Connection: close", *lines, b"", b""]
    return b"\r\n".join(head) + (body.encode() if isinstance(body, str) else body)


class RawSite(ThreadingTCPServer):
    """`pages` maps a request's target to bytes, or to a function from the request's head to bytes."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, pages):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.targets = pages, []

    def url(self, path):
        return f"http://127.0.0.1:{self.server_address[1]}{path}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError, IndexError):  # Browsers open connections that they never use.
            head = b""
            while (line := self.rfile.readline()).strip():
                head += line
            target = head.split()[1].decode("latin-1")
            self.server.targets.append(target)
            answer = self.server.pages.get(target, reply("Not found", status=404))
            answer = answer(head) if callable(answer) else answer
            self.wfile.write(answer)
            if isinstance(answer, Reset):
                time.sleep(0.1)
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                self.rfile.close()
                self.connection.close()
