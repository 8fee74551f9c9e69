"""An extension asks under /v1/pairings, with no token. The user answers under /v1/approvals, with it."""

from aiohttp import web

from extension.server.bodies import field, read_object
from extension.server.guard import extension_origin
from extension.server.pairing.pairings import Pairings
from extension.server.replies import ApiError

PAIRINGS = web.AppKey("pairings", Pairings)

routes = web.RouteTableDef()


@routes.post("/v1/pairings")
async def ask_to_pair(request: web.Request) -> web.Response:
    pairing = request.app[PAIRINGS].ask(extension_origin(request))
    return web.json_response({"id": pairing.id, "code": pairing.code}, status=201)


@routes.post("/v1/pairings/{id}")
async def collect_pairing(request: web.Request) -> web.Response:
    return web.json_response(
        request.app[PAIRINGS].collect(request.match_info["id"], extension_origin(request))
    )


@routes.get("/v1/approvals")
async def list_waiting(request: web.Request) -> web.Response:
    waiting = [
        {"code": pairing.code, "origin": pairing.origin} for pairing in request.app[PAIRINGS].waiting()
    ]
    return web.json_response({"waiting": waiting})


@routes.post("/v1/approvals")
async def answer_pairing(request: web.Request) -> web.Response:
    body = await read_object(request)
    approve = field(body, "approve", bool)
    if not request.app[PAIRINGS].answer(field(body, "code", str), approve=approve):
        raise ApiError(404, "No request with that code is waiting. Ask again in the extension's popup.")
    return web.json_response({"state": "approved" if approve else "refused"})
