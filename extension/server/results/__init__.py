"""The results page, and the routes that it reads."""

from aiohttp import web

from extension.server.crawls.routes import CRAWL
from extension.server.results.export import export
from extension.server.results.page import static_file
from extension.server.results.reader import READERS, Reader
from extension.server.results.routes import crawl_overview, crawl_pages, crawl_sites, delete, text, why
from extension.server.stores import STORES, PerStore


def add_results_routes(app: web.Application) -> None:
    """Only `static_file` is meant to be open. The routes under /v1/crawls need the token."""
    app[READERS] = PerStore(app[STORES], Reader)
    app.on_cleanup.append(_close)
    app.add_routes(
        [
            web.get("/", static_file),
            web.get("/results", static_file),
            web.get("/results/", static_file),
            web.get("/results/{file}", static_file),
            web.delete(CRAWL, delete),
            web.get(f"{CRAWL}/overview", crawl_overview),
            web.get(f"{CRAWL}/pages", crawl_pages),
            web.get(f"{CRAWL}/sites", crawl_sites),
            web.get(f"{CRAWL}/why", why),
            web.get(f"{CRAWL}/text", text),
            web.get(f"{CRAWL}/export", export, allow_head=False),
        ]
    )


async def _close(app: web.Application) -> None:
    for reader in app[READERS].made.values():
        reader.close()
