"""aiohttp's connections, made as forgiving of a reply's head as a browser is, and as strict about its end."""

import asyncio
import re
from functools import partial
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver
from aiohttp.client_proto import ResponseHandler

MAX_HEAD_BYTES = 256 * 1024
"""As in Chromium."""

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_STATUS_LINE = re.compile(rb".{0,4}?HTTP/(\d(?:\.\d)?)[ \t]+(\d{3})", re.IGNORECASE | re.DOTALL)
_FOLD = re.compile(rb"\r?\n[ \t]+")
_FIELD = re.compile(rb"^([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\r\n]*)", re.MULTILINE)
_CONTROLS = bytes([*range(9), *range(10, 32), 127])


class Connector(aiohttp.TCPConnector):
    def __init__(self, resolver: AbstractResolver) -> None:
        # Each caller limits its own requests. A limit here would make them wait on their clocks.
        super().__init__(resolver=resolver, limit=0)
        # aiohttp has no public way to see a reply before its parser does.
        protocol: type[ResponseHandler] = _Protocol
        self._factory = partial(protocol, loop=asyncio.get_running_loop())


class _Protocol(ResponseHandler):
    _head: bytearray | None = None
    """What has come of it, or None once it has been passed on."""

    def set_response_params(self, **parameters: Any) -> None:
        self._head = bytearray()
        super().set_response_params(**parameters)

    def data_received(self, data: bytes) -> None:
        while data and (head := self._head) is not None:
            head += data
            end = _END_OF_HEAD.search(head, max(len(head) - len(data) - 2, 0))
            if not end and len(head) <= MAX_HEAD_BYTES:
                return
            if not end or end.end() > MAX_HEAD_BYTES or not (status := _STATUS_LINE.match(head)):
                self.set_exception(aiohttp.ClientPayloadError())
                if self.transport:
                    self.transport.close()
                return
            # An interim reply, such as early hints, is followed by another head.
            is_interim, data = status[2].startswith(b"1"), bytes(head[end.end() :])
            self._head = bytearray() if is_interim else None
            if not is_interim:
                data = _mended(status, bytes(head[status.end() : end.end()])) + data
        if self._head is None:
            super().data_received(data)

    def connection_lost(self, exc: BaseException | None) -> None:
        # A body with no length ends when the connection is closed, but not when it is reset.
        if exc is not None and self._payload is not None and not self._payload.is_eof():
            self._payload.set_exception(aiohttp.ClientPayloadError())
        super().connection_lost(exc)


def _mended(status: re.Match[bytes], rest: bytes) -> bytes:
    """Lines that are no fields are dropped. Two different lengths stay, so that the reply is refused."""
    lines = [b"HTTP/%s %s OK" % (b"1.0" if status[1] <= b"1.0" else b"1.1", status[2])]
    lengths: set[int] = set()
    is_chunked = False
    for name, value in _FIELD.findall(_FOLD.sub(b" ", rest.partition(b"\n")[2])):
        if (key := name.lower()) == b"content-length":
            lengths.update(
                int(each) for each in value.split(b",") if each.strip().isdigit() and len(each) < 20
            )
        elif key == b"transfer-encoding":
            is_chunked |= b"chunked" in value.lower()
        else:
            lines.append(b"%s:%s" % (name, value.translate(None, _CONTROLS)))
    lines += [b"Transfer-Encoding: chunked"] if is_chunked else [b"Content-Length: %d" % n for n in lengths]
    return b"\r\n".join([*lines, b"", b""])
