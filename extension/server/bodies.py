"""Reading and checking the JSON body of a request."""

import asyncio
import json
import re
from collections.abc import Coroutine
from typing import Any, TypeVar

from aiohttp import web

from extension.server.replies import ApiError

MAX_BODY_BYTES = 20 * 1024 * 1024

_T = TypeVar("_T", str, bool, int)
_Result = TypeVar("_Result")
_TYPE_NAMES = {str: "a string", bool: "true or false", int: "a whole number"}
_CREDENTIALS = re.compile(r"^([^/?]*//)[^/?]*@")
_SECONDS_BETWEEN_LOOKS = 0.25


async def read_object(request: web.Request) -> dict[str, Any]:
    too_large = ApiError(413, f"The body is larger than {MAX_BODY_BYTES >> 20} MiB.")
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise too_large
    try:
        body = json.loads(await request.read())  # A thread would not help: it holds the interpreter's lock.
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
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
