"""Answers requests to pair from another process, as the owner of the data folder."""

import http.client
import json
from contextlib import closing
from typing import Any

from classifier.errors import InputError, SkimhoundError
from extension.server.pairing.browser_folder import PAIRING_FILE, browser_folder


def waiting_pairings() -> list[dict[str, str]]:
    waiting: list[dict[str, str]] = _call("GET")["waiting"]
    return waiting


def answer_pairing(code: str, *, approve: bool) -> None:
    _call("POST", json.dumps({"code": code, "approve": approve}))


def _call(method: str, body: str | None = None) -> Any:
    try:
        server = json.loads((browser_folder() / PAIRING_FILE).read_bytes())
        with closing(http.client.HTTPConnection("127.0.0.1", server["port"], timeout=30)) as connection:
            connection.request(method, "/v1/approvals", body, {"Authorization": f"Bearer {server['token']}"})
            reply = connection.getresponse()
            answer = json.loads(reply.read())
        if reply.status != 200:
            raise (InputError if reply.status == 404 else SkimhoundError)(answer["message"])
    except (OSError, ValueError, LookupError, TypeError, http.client.HTTPException) as error:
        raise SkimhoundError("The server is not running. Start it with `skimhound serve`.") from error
    return answer
