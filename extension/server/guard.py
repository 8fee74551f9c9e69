"""Who may call the server. Any web page can send requests to loopback, so there are three checks."""

import hmac
import re
from collections.abc import Collection

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from extension.server.replies import ApiError

# Any port will do, so that a forwarded one works: DNS rebinding shows in the name.
_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost)(?::[0-9]{1,5})?", re.IGNORECASE)
_EXTENSION_ORIGIN = re.compile(r"(?:chrome|moz)-extension://[0-9a-z-]{1,64}")
_RESULTS_PAGE = re.compile(r"/|/results(?:/.*)?")


def guard(token: str, open_handlers: Collection[Handler]) -> Middleware:
    """A route needs the token unless its handler is listed, so a new route is closed by default."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if not _OWN_HOST.fullmatch(host):
            raise ApiError(403, "The Host header must be 127.0.0.1 or localhost.")
        origin = request.headers.get("Origin")
        if origin not in (None, f"http://{host}") and not _EXTENSION_ORIGIN.fullmatch(origin or ""):
            raise ApiError(403, "Web sites may not call this server.")
        is_open = request.match_info.handler in open_handlers or _is_for_results_page(request)
        if not is_open and not _carries(request, token):
            message = "The token is missing or wrong. Send it as 'Authorization: Bearer TOKEN'."
            raise ApiError(401, message, {"WWW-Authenticate": "Bearer"})
        return await handler(request)

    return check


def extension_origin(request: web.Request) -> str:
    """Browsers set it, and a web page cannot."""
    origin = request.headers.get("Origin", "")
    if not _EXTENSION_ORIGIN.fullmatch(origin):
        raise ApiError(403, "Only a browser extension may ask to pair.")
    return origin


def _is_for_results_page(request: web.Request) -> bool:
    """Its files hold no data. The route that matched decides, however the path was spelt."""
    resource = request.match_info.route.resource
    return resource is not None and bool(_RESULTS_PAGE.fullmatch(resource.canonical))


def _carries(request: web.Request, token: str) -> bool:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    return scheme.lower() == "bearer" and given.isascii() and hmac.compare_digest(given.strip(), token)
