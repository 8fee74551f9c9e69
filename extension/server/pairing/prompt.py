"""Asks the user about each request to pair, in the server's terminal."""

import asyncio
import os
import signal
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from aiohttp import web

from extension.server.pairing.pairings import Pairing, Pairings


class Prompt:
    def __init__(self, pairings: Pairings, say: Callable[[str], None]) -> None:
        self._pairings = pairings
        self._say = say
        self._asked: Pairing | None = None

    async def attend(self, _: web.Application) -> AsyncIterator[None]:
        """A cleanup context. Without a terminal, `skimhound pair` is the only way to answer."""
        if sys.stdin and sys.stdin.isatty():
            if sys.platform != "win32":
                # Or a server in the background would be suspended for reading.
                signal.signal(signal.SIGTTIN, signal.SIG_IGN)
            self._pairings.on_change = self._ask
            threading.Thread(target=self._listen, args=(asyncio.get_running_loop(),), daemon=True).start()
        yield

    def _ask(self) -> None:
        """One question at a time, so that a newcomer cannot take a "yes" that was meant for another."""
        waiting = self._pairings.waiting()
        if self._asked not in waiting:
            self._asked = waiting[0] if waiting else None
            if self._asked:
                self._say(f"An extension asks to pair: {self._asked.origin}")
                self._say(f"Does its popup show the code {self._asked.code}? Type y or n, and Enter.")

    def _hear(self, line: bytes) -> None:
        if self._asked is None or not line.strip():
            return
        code, approve = self._asked.code, line.strip().lower() in (b"y", b"yes")
        if any(pairing.code == code for pairing in self._pairings.waiting()):
            self._say("Paired." if approve else "Refused.")
            self._pairings.answer(code, approve=approve)
        else:
            self._say("That request has expired. Ask again in the extension's popup.")
            self._ask()

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        """It reads all the time, so that what was typed before a question does not answer it."""
        with suppress(RuntimeError):  # The loop has closed.
            while True:
                try:
                    line = os.read(0, 1024)
                except OSError:  # The server is in the background, for now.
                    line = b""
                if line:
                    loop.call_soon_threadsafe(self._hear, line)
                else:
                    time.sleep(1)
