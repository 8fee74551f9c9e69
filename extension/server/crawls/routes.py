"""The routes that list, start, resume, watch and stop crawls."""

from aiohttp import web

from extension.server.bodies import read_object, while_connected
from extension.server.crawls.orders import read_order, read_resumption
from extension.server.crawls.supervisor import Supervisor
from extension.server.routes import TABS

CRAWLS = web.AppKey("crawls", Supervisor)
# The default pattern refuses braces, which a name may have.
CRAWL = "/v1/crawls/{name:[^/]+}"

routes = web.RouteTableDef()


@routes.get("/v1/crawls")
async def list_crawls(request: web.Request) -> web.Response:
    return web.json_response(await request.app[CRAWLS].listing())


@routes.post("/v1/crawls")
async def start_crawl(request: web.Request) -> web.Response:
    order = await while_connected(request, read_order(await read_object(request), request.app[TABS].parser))
    request.app[CRAWLS].start(order)
    return web.json_response({"name": order.name}, status=201)


@routes.get(CRAWL)
async def crawl_status(request: web.Request) -> web.Response:
    return web.json_response(await request.app[CRAWLS].status(request.match_info["name"]))


@routes.post(f"{CRAWL}/resume")
async def resume_crawl(request: web.Request) -> web.Response:
    await request.app[CRAWLS].resume(read_resumption(request.match_info["name"], await read_object(request)))
    return web.json_response(await request.app[CRAWLS].status(request.match_info["name"]))


@routes.post(f"{CRAWL}/stop")
async def stop_crawl(request: web.Request) -> web.Response:
    await request.app[CRAWLS].stop(request.match_info["name"])
    return web.json_response(await request.app[CRAWLS].status(request.match_info["name"]))
