"""The routes under /v1."""

import asyncio

from aiohttp import web

from classifier.urls import normalize_url
from crawler.web.identity import VERSION
from extension.server.bodies import field, read_object, while_connected
from extension.server.replies import ApiError
from extension.server.tabs import TabClassifier
from storage.queries.lookup import stored_verdict
from storage.store import Store

STORE = web.AppKey("store", Store)
TABS = web.AppKey("tabs", TabClassifier)

routes = web.RouteTableDef()


@routes.get("/v1/health")
async def health(request: web.Request) -> web.Response:
    return web.json_response({"status": "ok", "name": "skimhound", "version": VERSION})


@routes.post("/v1/classify")
async def classify(request: web.Request) -> web.Response:
    body = await read_object(request)
    url, html = field(body, "url", str, ""), field(body, "html", str)
    may_probe = field(body, "probe", bool, False)
    answer = await while_connected(request, request.app[TABS].classify(url, html, may_probe=may_probe))
    # A header, so that the body is the very verdict that `skimhound classify --json` prints.
    headers = {"Skimhound-Could-Probe": "true"} if answer.could_probe else None
    return web.json_response(answer.verdict.to_dict(), headers=headers)


@routes.get("/v1/lookup")
async def lookup(request: web.Request) -> web.Response:
    url = normalize_url(request.query.get("url", ""))
    if url is None:
        raise ApiError(400, '"url" must be an http or https URL.')
    verdict = await asyncio.to_thread(stored_verdict, request.app[STORE], url)
    if verdict is None:
        raise ApiError(404, "No crawl in this store has classified that URL.")
    return web.json_response(verdict)
