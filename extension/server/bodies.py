"""Reading and checking the JSON body of a request."""

import asyncio
import base64
import gc
import json
import re
from collections.abc import Coroutine
from typing import Any, NamedTuple, TypeVar

from aiohttp import StreamReader, web
from aiohttp.typedefs import Handler, Middleware

from classifier.urls import names_a_view
from extension.server.quota import Quota, Share
from extension.server.replies import ApiError

MAX_BODY_BYTES = 20 * 1024 * 1024
SMALL_BODY_BYTES = 512 * 1024
"""A body up to this size never waits."""

_SHARE = web.RequestKey("share", Share)
_FIRST_BYTES = 1 << 14
_STEP_BYTES, _SECONDS_FOR_A_STEP = 1 << 20, 10
_T = TypeVar("_T", str, bool, int)
_Result = TypeVar("_Result")
_TYPE_NAMES = {str: "a string", bool: "true or false", int: "a whole number"}
_CREDENTIALS = re.compile(r"^([^/?]*//)[^/?]*@")
_SECONDS_BETWEEN_LOOKS = 0.25


def body_quota() -> Middleware:
    """A body counts from when it is read until it is answered, as what is made from it lasts that long."""
    quota = Quota(MAX_BODY_BYTES)

    @web.middleware
    async def count(request: web.Request, handler: Handler) -> web.StreamResponse:
        with quota.share() as share:
            request[_SHARE] = share
            try:
                return await handler(request)
            except Exception:
                if share.size:  # An error's traceback holds the page in a cycle, and collections are rare.
                    asyncio.get_running_loop().call_soon(gc.collect)
                raise

    return count


async def read_object(request: web.Request) -> dict[str, Any]:
    try:
        body = json.loads(await _read(request))  # A thread would not help: it holds the interpreter's lock.
    except (ValueError, RecursionError):
        raise ApiError(400, "The body is not valid JSON.") from None
    if not isinstance(body, dict):
        raise ApiError(400, "The body must be a JSON object.")
    return body


def field(body: dict[str, Any], name: str, kind: type[_T], default: _T | None = None) -> _T:
    """The field is required unless it has a default."""
    value = body.get(name, default)
    if type(value) is not kind:  # For isinstance, true is a whole number.
        raise ApiError(400, f'"{name}" must be {_TYPE_NAMES[kind]}.')
    return value


class Tab(NamedTuple):
    url: str
    content: str | bytes
    """Its HTML, or its PDF."""
    is_view: bool
    """It is one of an app's views, which only the fragment of their address tells apart."""


def read_tab(body: dict[str, Any]) -> Tab:
    url = field(body, "url", str, "")
    is_view = field(body, "is_view", bool, False) or names_a_view(url)
    if "pdf" not in body:
        return Tab(url, field(body, "html", str), is_view)
    try:
        return Tab(url, base64.b64decode(field(body, "pdf", str), validate=True), False)
    except ValueError:
        raise ApiError(400, '"pdf" must be a file in Base64.') from None


def without_secrets(url: str) -> str:
    """A URL that may be kept: it has no user name, password or fragment."""
    return _CREDENTIALS.sub(r"\1", url.partition("#")[0])


async def while_connected(request: web.Request, work: Coroutine[Any, Any, _Result]) -> _Result:
    """Give the work up if the caller hangs up, as it does when a popup or a tab is closed."""
    task = asyncio.create_task(work)
    try:
        while not task.done():
            if request.transport is None:
                raise ConnectionResetError
            await asyncio.wait([task], timeout=_SECONDS_BETWEEN_LOOKS)
        return task.result()
    finally:
        task.cancel()


async def _read(request: web.Request) -> bytearray:
    body, share = bytearray(), request[_SHARE]
    _check_size(request.content_length or 0)
    # The size of a chunked or compressed body shows only as it is read.
    size = None if "Content-Encoding" in request.headers else request.content_length
    is_large = size is not None and size > SMALL_BODY_BYTES
    # Even a large one must begin first, so that a caller who sends only headers holds up nobody.
    await _fill(body, request.content, _FIRST_BYTES if is_large else SMALL_BODY_BYTES)
    if is_large or len(body) > SMALL_BODY_BYTES:
        await share.take(size or MAX_BODY_BYTES)
    while not request.content.at_eof():
        try:
            async with asyncio.timeout(_SECONDS_FOR_A_STEP):
                await _fill(body, request.content, len(body) + _STEP_BYTES)
        except TimeoutError:
            if share.holds_up_others:
                raise ApiError(408, "The body came too slowly while others waited. Send it again.") from None
    share.shrink_to(len(body))
    return body


async def _fill(body: bytearray, content: StreamReader, size: int) -> None:
    """Reads until the body is larger than `size`, or whole."""
    while len(body) <= size and (piece := await content.readany()):
        body += piece
        _check_size(len(body))


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise ApiError(413, f"The body is larger than {MAX_BODY_BYTES >> 20} MiB.")
