"""Calls the running server from another process, as the owner of the data folder."""

import http.client
import json
from contextlib import closing, suppress
from typing import Any

from classifier.errors import InputError, SkimhoundError
from extension.server.pairing.browser_folder import PAIRING_FILE, browser_folder


def waiting_pairings() -> list[dict[str, str]]:
    waiting: list[dict[str, str]] = _call("GET", "/v1/approvals")["waiting"]
    return waiting


def answer_pairing(code: str, *, approve: bool) -> None:
    _call("POST", "/v1/approvals", json.dumps({"code": code, "approve": approve}))


def ask_running_server(port: int) -> tuple[str, list[str]] | None:
    """A key for one use, and the stores that it shows. None unless the user's server has that port."""
    with suppress(SkimhoundError, OSError, ValueError, LookupError, TypeError):
        # Another program may have the port by now, and must not get the token.
        if _pairing()["port"] == port and _call("GET", "/v1/health", signed=False)["name"] == "skimhound":
            key = _call("POST", "/v1/keys", json.dumps({"once": True}))["key"]
            return key, _call("GET", "/v1/crawls")["stores"]
    return None


def _pairing() -> Any:
    return json.loads((browser_folder() / PAIRING_FILE).read_bytes())


def _call(method: str, path: str, body: str | None = None, *, signed: bool = True) -> Any:
    try:
        server = _pairing()
        headers = {"Authorization": f"Bearer {server['token']}"} if signed else {}
        with closing(http.client.HTTPConnection("127.0.0.1", server["port"], timeout=30)) as connection:
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            answer = json.loads(reply.read())
        if reply.status != 200:
            raise (InputError if reply.status == 404 else SkimhoundError)(answer["message"])
    except (OSError, ValueError, LookupError, TypeError, http.client.HTTPException) as error:
        raise SkimhoundError("The server is not running. Start it with `skimhound serve`.") from error
    return answer
