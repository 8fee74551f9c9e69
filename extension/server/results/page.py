"""The static files of the results page. They hold no data, so they need no token."""

from functools import cache
from pathlib import Path

from aiohttp import web

_EXTENSION = Path(__file__).parents[2]
# Not `mimetypes`: on Windows it asks the registry, which may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-DNS-Prefetch-Control": "off",
}


async def static_file(request: web.Request) -> web.Response:
    if request.path in ("/", "/results"):
        # A browser keeps a lasting redirect, and another program may have the port one day.
        return web.Response(status=307 if request.path == "/" else 308, headers={"Location": "/results/"})
    name = request.match_info.get("file", "index.html")
    if name not in _files():
        raise web.HTTPNotFound
    content_type = _TYPES[Path(name).suffix]
    return web.Response(body=_files()[name], content_type=content_type, charset="utf-8", headers=_HEADERS)


@cache
def _files() -> dict[str, bytes]:
    paths = [*(_EXTENSION / "results").iterdir(), _EXTENSION / "browser" / "icons" / "icon.svg"]
    return {path.name: path.read_bytes() for path in paths if path.suffix in _TYPES}
