"""The routes under /v1."""

import asyncio

from aiohttp import web

from classifier.urls import normalize_url
from crawler.web.identity import VERSION
from extension.server.bodies import field, read_object, read_tab, while_connected
from extension.server.replies import ApiError
from extension.server.stores import STORES
from extension.server.tabs import TabClassifier
from storage.queries.lookup import stored_verdict

TABS = web.AppKey("tabs", TabClassifier)

routes = web.RouteTableDef()


@routes.get("/v1/health")
async def health(request: web.Request) -> web.Response:
    return web.json_response({"status": "ok", "name": "skimhound", "version": VERSION})


@routes.post("/v1/classify")
async def classify(request: web.Request) -> web.Response:
    body = await read_object(request)
    tab, may_probe = read_tab(body), field(body, "probe", bool, False)
    answer = await while_connected(request, request.app[TABS].classify(tab, may_probe=may_probe))
    # Headers, so that the body is the very verdict that `skimhound classify --json` prints.
    headers = {"Skimhound-Could-Probe": "true"} if answer.could_probe else {}
    if answer.verdict.lesson:
        headers["Skimhound-Lesson"] = answer.verdict.lesson
    return web.json_response(answer.verdict.to_dict(), headers=headers)


@routes.get("/v1/lookup")
async def lookup(request: web.Request) -> web.Response:
    url = normalize_url(request.query.get("url", ""))
    if url is None:
        raise ApiError(400, '"url" must be an http or https URL.')
    stores = request.app[STORES]
    verdict = await asyncio.to_thread(
        lambda: next(filter(None, (stored_verdict(store, url) for store in stores.all())), None)
    )
    if verdict is None:
        raise ApiError(404, "No crawl in this store has classified that URL.")
    return web.json_response(verdict)
