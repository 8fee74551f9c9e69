"""Keys, which stand for the token where it must not go: in a link that is printed, and in lasting storage.

The results page trades a key for the token. No key outlives the server, so one in an old log opens nothing.
"""

import hmac
import secrets
import time

from aiohttp import web

from extension.server.bodies import field, read_object
from extension.server.replies import ApiError

_SECONDS_TO_USE_ONCE = 300


class Keys:
    def __init__(self, token: str) -> None:
        self._token = token
        self.of_this_run = secrets.token_urlsafe(18)
        self._single: dict[str, float] = {}

    def for_one_use(self) -> str:
        """For a browser's command line, which other users of the machine can see."""
        now = time.monotonic()
        self._single = {key: until for key, until in self._single.items() if until > now}
        self._single[key := secrets.token_urlsafe(18)] = now + _SECONDS_TO_USE_ONCE
        return key

    def token_for(self, key: str) -> str | None:
        is_of_this_run = key.isascii() and hmac.compare_digest(key, self.of_this_run)
        return self._token if is_of_this_run or self._single.pop(key, 0) > time.monotonic() else None


def results_link(port: int, key: str) -> str:
    return f"http://127.0.0.1:{port}/results/#key={key}"


KEYS = web.AppKey("keys", Keys)

routes = web.RouteTableDef()


@routes.post("/v1/keys")
async def give_key(request: web.Request) -> web.Response:
    keys, once = request.app[KEYS], field(await read_object(request), "once", bool, False)
    return web.json_response({"key": keys.for_one_use() if once else keys.of_this_run})


@routes.post("/v1/keys/trade")
async def trade_key(request: web.Request) -> web.Response:
    # It is open to all, so its body must be small.
    if not 0 < (request.content_length or 0) <= 1000 or "Content-Encoding" in request.headers:
        raise ApiError(400, 'The body must be a small JSON object with a "key".')
    token = request.app[KEYS].token_for(field(await read_object(request), "key", str))
    if token is None:
        raise ApiError(401, "The key is wrong, used up, or from an earlier run of the server.")
    return web.json_response({"token": token})
