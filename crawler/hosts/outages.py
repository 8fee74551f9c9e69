"""Tells one dead site from a dead network, by the failures of robots.txt.

A site is given up only if another one answers meanwhile. If none has, one that answered earlier is
asked for its robots.txt again, as a witness. While that fails too, or there is none, the crawl waits.
"""

from dataclasses import dataclass
from typing import NamedTuple

from crawler.notices import notices

PATIENCE_SECONDS = 300
# One of them may be the site that is silent.
WITNESSES_NEEDED = 2
WAITS = (0.5, 2, 2, 4, 8, 15)
_MAX_KNOWN = 1000


class Witness(NamedTuple):
    origin: str
    host_id: int


@dataclass
class _Silence:
    tries: int = 0
    failed_at: float = 0


class Outages:
    def __init__(self, tries: int) -> None:
        self._tries = tries
        self._known: dict[str, int] = {}
        """The hosts of the origins that have answered in this run, the latest last."""
        self._answered_at = 0.0
        self._silent: dict[str, _Silence] = {}
        self._given_up: set[str] = set()
        self._began_at: float | None = None
        self.witness: Witness | None = None
        """Its robots.txt is to be requested."""

    def is_hopeless(self, now: float) -> bool:
        return self._began_at is not None and now - self._began_at > PATIENCE_SECONDS

    @property
    def lacks_witnesses(self) -> bool:
        return len(self._known) < WITNESSES_NEEDED

    def heard_of(self, origin: str, host_id: int) -> None:
        """It has answered earlier in this run, perhaps to another worker."""
        if origin not in self._given_up:
            self._known.setdefault(origin, host_id)

    def count_patience_from(self, moment: float) -> None:
        if self._began_at is not None:
            self._began_at = max(self._began_at, moment)

    def answered(self, origin: str, host_id: int, now: float) -> bool:
        """Gives whether the site had been silent."""
        self._known.pop(origin, None)
        self._known[origin] = host_id
        while len(self._known) > _MAX_KNOWN:
            del self._known[next(iter(self._known))]
        self._answered_at, self.witness = now, None
        if self._began_at is not None:
            notices.warning("Sites answer again. Going on.")
            self._began_at = None
            for silence in self._silent.values():
                silence.tries = 0
        return self._silent.pop(origin, None) is not None

    def failed(self, origin: str, now: float, *, as_witness: bool) -> float | None:
        """Gives the seconds until the next try, or None if the site is given up."""
        silence = self._silent.setdefault(origin, _Silence())
        another_answered = self._answered_at > silence.failed_at
        silence.tries, silence.failed_at = silence.tries + 1, now
        if as_witness:
            self._begin(now)
        elif silence.tries >= self._tries:
            if self._tries == 1 or not self._known:
                return self._give_up(origin)
            if not another_answered:
                self._call_witness(origin, now)
            elif origin not in self._known or silence.tries >= 2 * self._tries:
                return self._give_up(origin)
        return WAITS[min(silence.tries, len(WAITS)) - 1]

    def _give_up(self, origin: str) -> float | None:
        self._known.pop(origin, None)
        self._given_up.add(origin)
        self._silent[origin] = _Silence()
        return None

    def _call_witness(self, accused: str, now: float) -> None:
        others = [origin for origin in reversed(self._known) if origin != accused]
        if not others:
            self._begin(now)
            return
        origin = min(others, key=lambda origin: self._silent.get(origin, _Silence()).failed_at)
        self.witness = Witness(origin, self._known[origin])

    def _begin(self, now: float) -> None:
        if self._began_at is None:
            self._began_at = now
            notices.warning(
                "No site answers. Paused, spending nothing, for up to %d minutes.", PATIENCE_SECONDS // 60
            )
