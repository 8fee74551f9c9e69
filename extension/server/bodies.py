"""Reading and checking the JSON body of a request."""

import asyncio
import json
from typing import Any, TypeVar

from aiohttp import web

from extension.server.replies import ApiError

MAX_BODY_BYTES = 20 * 1024 * 1024

_T = TypeVar("_T", str, bool)
_TYPE_NAMES = {str: "a string", bool: "true or false"}


async def read_object(request: web.Request) -> dict[str, Any]:
    too_large = ApiError(413, f"The body is larger than {MAX_BODY_BYTES >> 20} MiB.")
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise too_large
    try:
        body = await asyncio.to_thread(json.loads, await request.read())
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
    if not isinstance(value, kind):
        raise ApiError(400, f'"{name}" must be {_TYPE_NAMES[kind]}.')
    return value
