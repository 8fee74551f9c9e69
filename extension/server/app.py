"""Puts the server together, and runs it on loopback."""

import errno
import logging
import os
import socket
from collections.abc import Callable

from aiohttp import web

from classifier.errors import SkimhoundError
from classifier.model import Model
from extension.server import teaching
from extension.server.allocator import return_large_blocks
from extension.server.bodies import body_quota
from extension.server.crawls import routes as crawling
from extension.server.crawls.supervisor import Supervisor
from extension.server.guard import guard
from extension.server.marks import routes as marking
from extension.server.marks.reviewer import Reviewer
from extension.server.pairing import keys
from extension.server.pairing import routes as pairing
from extension.server.pairing.pairings import Pairings
from extension.server.pairing.prompt import Prompt
from extension.server.replies import json_errors
from extension.server.results import add_results_routes
from extension.server.routes import TABS, health, routes
from extension.server.stores import STORES, PerStore, Stores
from extension.server.tabs import TabClassifier
from storage.store import Store

HOST = "127.0.0.1"

# Room for the longest URL that is stored, percent-encoded in a query.
_MAX_LINE_BYTES = 1 << 15
# Each request that waits for its turn has a few times this in memory.
_READ_BYTES = 1 << 16


def make_app(
    model: Model,
    model_source: str,
    store: Store,
    token: str,
    say: Callable[[str], None],
    awaited_db: str | None = None,
) -> web.Application:
    """`model_source` is "taught", or the file that `model` came from.

    A store that comes to be at `awaited_db` is shown too.
    """
    open_handlers = {health, pairing.ask_to_pair, pairing.collect_pairing, keys.trade_key}
    app = web.Application(
        middlewares=[json_errors, guard(token, open_handlers), body_quota()],
        handler_args={
            "max_line_size": _MAX_LINE_BYTES,
            "read_bufsize": _READ_BYTES,
            "logger": _silent_logger(),
        },
    )
    app[STORES] = stores = Stores(store, awaited_db)
    app[TABS] = TabClassifier(model, stores)
    app[teaching.TEACHER] = teaching.Teacher(app[TABS], can_teach=model_source == "taught")
    app[crawling.CRAWLS] = Supervisor(stores, model_source)
    app[marking.REVIEWERS] = PerStore(stores, Reviewer)
    app[keys.KEYS] = keys.Keys(token)
    app[pairing.PAIRINGS] = Pairings(token)
    app.add_routes(
        [*routes, *pairing.routes, *keys.routes, *teaching.routes, *crawling.routes, *marking.routes]
    )
    add_results_routes(app)
    app.cleanup_ctx.append(Prompt(app[pairing.PAIRINGS], say).attend)
    app.on_cleanup.append(_stop_workers)
    return app


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            problem = f"Port {port} is in use, perhaps by another `skimhound serve`"
        else:
            problem = f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}"
        raise SkimhoundError(f"{problem}. Choose another with --port.") from error


def run(app: web.Application, listener: socket.socket) -> None:
    """Serve until Ctrl-C. There is no access log, as it would be a list of the pages that the user reads."""
    return_large_blocks()
    web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=1)


async def _stop_workers(app: web.Application) -> None:
    await app[crawling.CRAWLS].close()
    await app[TABS].close()
    for reviewer in app[marking.REVIEWERS].made.values():
        await reviewer.close()
    app[STORES].close()


def _silent_logger() -> logging.Logger:
    """aiohttp would log the offending line of a malformed request, which may hold the token."""
    logger = logging.getLogger(f"{__name__}.protocol")
    logger.disabled = True
    return logger
