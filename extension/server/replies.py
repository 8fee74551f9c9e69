"""Every error is JSON with a message, and no reply is cached or read as another type."""

import logging
from collections.abc import Mapping

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from classifier.errors import PageRefusedError, SkimhoundError

logger = logging.getLogger(__name__)


class ApiError(Exception):
    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers


@web.middleware
async def json_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        reply = await handler(request)
    except web.HTTPRedirection:
        raise
    except Exception as error:
        refusal = _as_api_error(error)
        reply = web.json_response({"message": str(refusal)}, status=refusal.status, headers=refusal.headers)
    reply.headers["Cache-Control"] = "no-store"
    reply.headers["X-Content-Type-Options"] = "nosniff"
    return reply


def _as_api_error(error: Exception) -> ApiError:
    match error:
        case ApiError():
            return error
        case web.HTTPMethodNotAllowed():
            allowed = ", ".join(sorted(error.allowed_methods))
            return ApiError(405, f"This route takes only {allowed}.", {"Allow": allowed})
        case web.HTTPNotFound():
            return ApiError(404, "There is no such route.")
        case web.HTTPError():
            return ApiError(error.status, f"{error.reason}.")
        case web.RequestPayloadError() | HttpProcessingError() | ConnectionError():
            return ApiError(400, "The body is broken or cut short.")
        case PageRefusedError():
            return ApiError(422, str(error))
        case SkimhoundError():
            return ApiError(503, str(error))
    logger.error("A request failed.", exc_info=error)
    return ApiError(500, "The server failed. Its terminal has the details.")
