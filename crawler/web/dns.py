"""Looks up host names, each in its own thread. In asyncio's few, slow failures would hold up the rest."""

import asyncio
import socket
import threading
from concurrent.futures import Future

from aiohttp.abc import AbstractResolver, ResolveResult

_NUMERIC = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV


class Resolver(AbstractResolver):
    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        answers: Future[list[ResolveResult]] = Future()
        answers.set_running_or_notify_cancel()
        # A daemon, as a look-up cannot be stopped, and must not delay the end of the program.
        threading.Thread(target=_look_up, args=(answers, host, port, family), daemon=True).start()
        return await asyncio.wrap_future(answers)

    async def close(self) -> None:
        """It holds nothing."""


def _look_up(
    answers: Future[list[ResolveResult]], host: str, port: int, family: socket.AddressFamily
) -> None:
    try:
        found = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)
    except Exception as error:
        answers.set_exception(error)
        return
    answers.set_result(
        [
            ResolveResult(
                hostname=host, host=str(address[0]), port=port, family=kind, proto=protocol, flags=_NUMERIC
            )
            for kind, _, protocol, _, address in found
        ]
    )
