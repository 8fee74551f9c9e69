"""Requests to pair, which wait here for the user's answer."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from extension.server.replies import ApiError

MAX_WAITING = 5
LIFE_SECONDS = 300

_MAX_KEPT = 50

State = Literal["pending", "approved", "refused", "expired"]


@dataclass
class Pairing:
    id: str
    """A secret of the extension that asked, with which it collects the token."""
    code: str
    """What the user compares. It gives no access."""
    origin: str
    expires_at: float
    state: State = "pending"


class Pairings:
    def __init__(self, token: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._token = token
        self._clock = clock
        self._by_origin: dict[str, Pairing] = {}
        self.on_change: Callable[[], None] = lambda: None

    def waiting(self) -> list[Pairing]:
        """Oldest first."""
        return [pairing for pairing in self._alive() if pairing.state == "pending"]

    def ask(self, origin: str) -> Pairing:
        """An extension has one request at a time, so that it cannot crowd others out."""
        self._by_origin = {pairing.origin: pairing for pairing in self._alive() if pairing.origin != origin}
        if len(self.waiting()) >= MAX_WAITING or len(self._by_origin) >= _MAX_KEPT:
            raise ApiError(429, "Too many requests to pair are waiting. Answer them with `skimhound pair`.")
        pairing = Pairing(secrets.token_urlsafe(24), self._new_code(), origin, self._clock() + LIFE_SECONDS)
        self._by_origin[origin] = pairing
        self.on_change()
        return pairing

    def answer(self, code: str, *, approve: bool) -> bool:
        """Gives whether such a request was waiting."""
        for pairing in self.waiting():
            if pairing.code == code:
                pairing.state = "approved" if approve else "refused"
                pairing.expires_at = self._clock() + LIFE_SECONDS
                self.on_change()
                return True
        return False

    def collect(self, pairing_id: str, origin: str) -> dict[str, str]:
        """The token is given once. Another extension's request looks like one that has expired."""
        pairing = self._by_origin.get(origin)
        is_own = pairing and pairing_id.isascii() and secrets.compare_digest(pairing.id, pairing_id)
        if pairing is None or not is_own or pairing not in self._alive():
            return {"state": "expired"}
        if pairing.state != "approved":
            return {"state": pairing.state}
        del self._by_origin[origin]
        return {"state": "approved", "token": self._token}

    def _alive(self) -> list[Pairing]:
        return [pairing for pairing in self._by_origin.values() if pairing.expires_at > self._clock()]

    def _new_code(self) -> str:
        while True:
            code = f"{secrets.randbelow(10**6):06}"
            if all(pairing.code != code for pairing in self._by_origin.values()):
                return code
