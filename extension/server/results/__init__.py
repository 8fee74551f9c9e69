"""The results page, and the routes that it reads."""

from aiohttp import web

from extension.server.results.export import export
from extension.server.results.page import static_file
from extension.server.results.reader import READER, Reader
from extension.server.results.routes import crawl_overview, crawl_pages, crawls, delete, why
from storage.store import Store

__all__ = ["CRAWL", "add_results_routes", "static_file"]

# The default pattern refuses braces, which a name may have.
CRAWL = "/v1/crawls/{name:[^/]+}"


def add_results_routes(app: web.Application, store: Store) -> None:
    """Only `static_file` is meant to be open. The routes under /v1/crawls need the token."""
    app[READER] = Reader(store)
    app.on_cleanup.append(_close)
    app.add_routes(
        [
            web.get("/results", static_file),
            web.get("/results/", static_file),
            web.get("/results/{file}", static_file),
            web.get("/v1/crawls", crawls),
            web.delete(CRAWL, delete),
            web.get(f"{CRAWL}/overview", crawl_overview),
            web.get(f"{CRAWL}/pages", crawl_pages),
            web.get(f"{CRAWL}/why", why),
            web.get(f"{CRAWL}/export", export, allow_head=False),
        ]
    )


async def _close(app: web.Application) -> None:
    app[READER].close()
