"""The JSON routes of the results page."""

import asyncio
from dataclasses import asdict, replace

from aiohttp import web

from classifier.errors import InputError
from classifier.urls import normalize_url
from crawler.why import explain
from extension.server.replies import ApiError
from extension.server.results.parameters import number, read_selection
from extension.server.results.reader import reader_of
from storage.crawls import delete_crawl
from storage.queries.overview import fetched_sites, overview
from storage.queries.results import Selection, count_results, list_pages, read_pages
from storage.search import count_unindexed

_DEFAULT_LIMIT = 25
_MAX_LIMIT = 200
_MAX_OFFSET = 10**9
# Enough for a small crawl, whose first search is then complete.
_SECONDS_FOR_INDEX = 0.3


async def delete(request: web.Request) -> web.Response:
    reader, name = await reader_of(request), request.match_info["name"]
    await reader.crawl_id(name)
    try:
        await reader.run(delete_crawl, name)
    except InputError as error:
        raise ApiError(409, str(error)) from None
    return web.json_response({"deleted": name})


async def crawl_overview(request: web.Request) -> web.Response:
    reader = await reader_of(request)
    return web.json_response(await reader.run(overview, await reader.crawl_id(request.match_info["name"])))


async def crawl_pages(request: web.Request) -> web.Response:
    reader, selection = await reader_of(request), await read_selection(request)
    limit = number(request, "limit", int, 1, _MAX_LIMIT) or _DEFAULT_LIMIT
    offset = number(request, "offset", int, 0, _MAX_OFFSET) or 0
    unindexed = 0
    if selection.search:
        await reader.index(request.match_info["name"], _SECONDS_FOR_INDEX)
        # Counted first, so that 0 means that the search below missed nothing.
        unindexed = await reader.run(count_unindexed, int(selection.crawl))
    total, pages = await asyncio.gather(
        reader.run(count_results, selection, index_first=False),
        reader.run(list_pages, replace(selection, limit=limit, offset=offset)),
    )
    return web.json_response({"total": total, "unindexed": unindexed, "pages": pages})


async def crawl_sites(request: web.Request) -> web.Response:
    reader = await reader_of(request)
    sites = await reader.run(fetched_sites, await reader.crawl_id(request.match_info["name"]))
    return web.json_response({"sites": sites})


async def why(request: web.Request) -> web.Response:
    reader, name = await reader_of(request), request.match_info["name"]
    await reader.crawl_id(name)
    return web.json_response(asdict(await reader.run(explain, name, _url(request))))


async def text(request: web.Request) -> web.Response:
    reader = await reader_of(request)
    selection = Selection(await reader.crawl_id(request.match_info["name"]), url=_url(request))
    pages = await reader.run(read_pages, selection, ["text", "markdown"])
    if not pages or pages[0]["text"] is None:
        raise ApiError(404, "This crawl has no text from that URL.")
    return web.json_response({name: pages[0][name] for name in ("url", "title", "text", "markdown")})


def _url(request: web.Request) -> str:
    if url := normalize_url(request.query.get("url", "")):
        return url
    raise ApiError(400, '"url" must be an http or https URL.')
