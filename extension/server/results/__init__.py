"""The results page, and the routes that it reads."""

from aiohttp import web

from storage.store import Store


def add_results_routes(app: web.Application, store: Store) -> None:
    """The static page under /results/ needs no token. The routes under /v1/crawls do."""
